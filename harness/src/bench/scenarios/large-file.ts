// Measures the memory that a file of the maximum size costs each process, and whether chat stays responsive meanwhile.
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startModel } from '../../model.ts';
import type { Screen } from '../../screen.ts';
import { giveViewer } from '../../viewer.ts';
import { type Row, Samples, type Scenario, under } from '../scenario.ts';
import { AT_REST, sight } from '../sight.ts';
import type { Stage } from '../stage.ts';
import { memoryMiB } from '../usage.ts';

const FILE_BYTES = 1024 ** 3;
const LIMIT_MIB = 50;
const RESPONSIVE_MS = 500;
const PAUSE_MS = 300;
const QUIET_TURNS = 4;
const DEADLINE_MS = 180_000;

export const largeUpload: Scenario = {
  about: '1 GiB attached through the relay: the memory that it adds, and typing meanwhile',
  run: (stage) => measure(stage, 'up'),
};

export const largeDownload: Scenario = {
  about: '1 GiB fetched through the relay: the memory that it adds, and turns meanwhile',
  run: (stage) => measure(stage, 'down'),
};

async function measure(stage: Stage, way: 'up' | 'down'): Promise<Row[]> {
  const model = stage.own(await startModel());
  model.script('', [{ text: 'Noted.' }]);
  const { far, near, window, enginePid } = await stage.pair({ model });
  const path = join((way === 'up' ? near : far).workspace, 'large.bin');
  writeFileSync(path, '');
  truncateSync(path, FILE_BYTES);
  const opened = giveViewer(near);
  const watcher = window('local');
  await sight(watcher, AT_REST);
  const screen = window('relay');
  await sight(screen, AT_REST);
  const samples = new Samples();
  let turns = 0;
  while (turns < QUIET_TURNS) await turn(screen, turns++);
  for (let run = 0; run < QUIET_TURNS; run++) samples.add('a turn, with no file', 'ms', await turn(screen, turns++));

  const pids = { window: screen.pid, engine: enginePid, relay: (await stage.relay()).pid };
  const before = Object.values(pids).map((pid) => memoryMiB(pid).resident);
  const began = performance.now();
  const over = (): boolean => (way === 'up' ? screen.text.includes('-large.bin') : opened().length > 0);
  await screen.send(way === 'up' ? '/attach large.bin' : '/files large.bin');
  if (way === 'up') await screen.send('here it is');
  for (await sleep(PAUSE_MS); !over(); await sleep(PAUSE_MS)) {
    if (performance.now() - began > DEADLINE_MS) throw new Error(`The file did not arrive:\n${screen.text}`);
    // A device's messages run in order, so no turn can start behind an attachment. A key press is timed instead.
    if (way === 'down') samples.add('a turn, beside the file', 'ms', await turn(screen, turns++));
    else samples.add('a key, to a watcher over there, beside the file', 'ms', await key(screen, watcher, turns++));
  }
  samples.add('speed', 'MB/s', FILE_BYTES / 1000 / (performance.now() - began));
  for (const [index, [name, pid]] of Object.entries(pids).entries()) {
    samples.add(`added to the ${name}, at its peak`, 'MiB', memoryMiB(pid).peak - (before[index] ?? 0));
  }
  return samples.figures().map((figure) => {
    if (figure.unit === 'MiB') return under(LIMIT_MIB, figure);
    return figure.name.includes('beside') ? under(RESPONSIVE_MS, figure) : figure;
  });
}

/** Times a turn, from Enter until the reply is on screen. */
async function turn(screen: Screen, number: number): Promise<number> {
  screen.type(`turn ${number}`);
  await sight(screen, `› turn ${number}`);
  const sent = performance.now();
  screen.type('\r');
  const answered = await sight(screen, (visible) => new RegExp(`▌ turn ${number}\\n\\s*Noted`).test(visible));
  await sight(screen, AT_REST);
  return answered - sent;
}

async function key(screen: Screen, watcher: Screen, number: number): Promise<number> {
  const typed = performance.now();
  screen.type(`\x15word ${number}`);
  return (await sight(watcher, `word ${number}`)) - typed;
}
