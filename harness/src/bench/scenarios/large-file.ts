// Measures the memory that a file of the maximum size costs each process, and whether chat stays responsive meanwhile.
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startModel } from '../../model.ts';
import type { Screen } from '../../screen.ts';
import { giveViewer } from '../../viewer.ts';
import { memoryMiB } from '../process-usage.ts';
import { type Row, Samples, type Scenario, withLimit } from '../scenario.ts';
import { IDLE_PROMPT, waitForScreen } from '../screen/wait.ts';
import type { Testbed } from '../testbed.ts';

const FILE_BYTES = 1024 ** 3;
const LIMIT_MIB = 50;
const RESPONSIVE_MS = 500;
const PAUSE_MS = 300;
const QUIET_TURNS = 4;
const DEADLINE_MS = 180_000;

export const largeUpload: Scenario = {
  about: '1 GiB attached through the relay: the memory that it adds, and typing meanwhile',
  run: (testbed) => measure(testbed, 'up'),
};

export const largeDownload: Scenario = {
  about: '1 GiB fetched through the relay: the memory that it adds, and turns meanwhile',
  run: (testbed) => measure(testbed, 'down'),
};

async function measure(testbed: Testbed, direction: 'up' | 'down'): Promise<Row[]> {
  const model = testbed.own(await startModel());
  model.script('', [{ text: 'Noted.' }]);
  const { remote, local, window, enginePid } = await testbed.pair({ model });
  const path = join((direction === 'up' ? local : remote).workspace, 'large.bin');
  writeFileSync(path, '');
  truncateSync(path, FILE_BYTES);
  const opened = giveViewer(local);
  const watcher = window('local');
  await waitForScreen(watcher, IDLE_PROMPT);
  const screen = window('relay');
  await waitForScreen(screen, IDLE_PROMPT);
  const samples = new Samples();
  let turns = 0;
  while (turns < QUIET_TURNS) await timeTurn(screen, turns++);
  for (let run = 0; run < QUIET_TURNS; run++)
    samples.add('a turn, with no file', 'ms', await timeTurn(screen, turns++));

  const pids = { window: screen.pid, engine: enginePid, relay: (await testbed.relay()).pid };
  const before = Object.values(pids).map((pid) => memoryMiB(pid).resident);
  const began = performance.now();
  const isDone = (): boolean => (direction === 'up' ? screen.text.includes('-large.bin') : opened().length > 0);
  await screen.send(direction === 'up' ? '/attach large.bin' : '/files large.bin');
  if (direction === 'up') await screen.send('here it is');
  for (await sleep(PAUSE_MS); !isDone(); await sleep(PAUSE_MS)) {
    if (performance.now() - began > DEADLINE_MS) throw new Error(`The file did not arrive:\n${screen.text}`);
    // A device's messages run in order, so no turn can start behind an attachment. A key press is timed instead.
    if (direction === 'down') samples.add('a turn, during the download', 'ms', await timeTurn(screen, turns++));
    else
      samples.add(
        'a key, to a watcher on the remote machine, during the upload',
        'ms',
        await timeKey(screen, watcher, turns++),
      );
  }
  samples.add('speed', 'MB/s', FILE_BYTES / 1000 / (performance.now() - began));
  for (const [index, [name, pid]] of Object.entries(pids).entries()) {
    samples.add(`added to the ${name}, at its peak`, 'MiB', memoryMiB(pid).peak - (before[index] ?? 0));
  }
  return samples.figures().map((figure) => {
    if (figure.unit === 'MiB') return withLimit(LIMIT_MIB, figure);
    return figure.name.includes('during') ? withLimit(RESPONSIVE_MS, figure) : figure;
  });
}

/** Times a turn, from Enter until the reply is on screen. */
async function timeTurn(screen: Screen, number: number): Promise<number> {
  screen.type(`turn ${number}`);
  await waitForScreen(screen, `› turn ${number}`);
  const sent = performance.now();
  screen.type('\r');
  const answered = await waitForScreen(screen, (visible) => new RegExp(`▌ turn ${number}\\n\\s*Noted`).test(visible));
  await waitForScreen(screen, IDLE_PROMPT);
  return answered - sent;
}

async function timeKey(screen: Screen, watcher: Screen, number: number): Promise<number> {
  const typed = performance.now();
  screen.type(`\x15word ${number}`);
  return (await waitForScreen(watcher, `word ${number}`)) - typed;
}
