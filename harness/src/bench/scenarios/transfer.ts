// Compares file transfer over ssh and the relay with scp on the same connection. The target is half of scp's speed.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, openSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Machine } from '../../machine.ts';
import { startModel } from '../../model.ts';
import type { Screen } from '../../screen.ts';
import { giveViewer } from '../../viewer.ts';
import { type Row, Samples, type Scenario } from '../scenario.ts';
import { IDLE_PROMPT, waitForScreen } from '../screen/wait.ts';
import { median } from '../statistics.ts';
import type { Testbed } from '../testbed.ts';

const FILE_BYTES = 256_000_000;
const BLOCK_BYTES = 1_000_000;
const RUNS = 3;
const MIN_RATIO = 0.5;
const DIRECTIONS = ['up', 'down'] as const;
type Direction = (typeof DIRECTIONS)[number];

/** Creates a new file, and returns a function that transfers it and resolves with the time in milliseconds. */
type TransferMethod = (direction: Direction, name: string) => () => Promise<number>;

export const transfer: Scenario = {
  about: '256 MB each way with no delay, less the time to log in',
  run: (testbed) => measure(testbed, 0),
};

export const highLatencyTransfer: Scenario = {
  about: '256 MB each way at a 100 ms round trip, by all three at once, less the time to log in',
  run: (testbed) => measure(testbed, 100),
};

async function measure(testbed: Testbed, roundTrip: number): Promise<Row[]> {
  const model = testbed.own(await startModel());
  model.script('', [{ text: 'Noted.' }]);
  const { remote, local, proxies, window } = await testbed.pair({ model });
  const sshDevice = await testbed.machine();
  const proxy = await testbed.allowSsh(remote, sshDevice);
  for (const device of [local, sshDevice]) giveViewer(device);
  const relayed = window('relay');
  await waitForScreen(relayed, IDLE_PROMPT);
  const overSsh = sshDevice.window(['chat', '--new', '--host', `devbox:${remote.workspace}`]);
  await waitForScreen(overSsh, IDLE_PROMPT);
  for (const each of [proxy, proxies.window]) each.delay(roundTrip);

  const methods = {
    scp: await byScp(sshDevice, remote),
    ssh: byWindow(overSsh, sshDevice, remote),
    relay: byWindow(relayed, local, remote),
  };
  const samples = new Samples();
  const passes = Array.from({ length: roundTrip > 0 ? 1 : testbed.runs(RUNS) }, () => DIRECTIONS).flat();
  for (const [pass, direction] of passes.entries()) {
    const moves = Object.entries(methods).map(([name, method]) => {
      const move = method(direction, `${name}-${direction}-${pass}.pdf`);
      return async (): Promise<void> =>
        samples.add(`${direction}, ${name}`, 'MB/s', FILE_BYTES / 1000 / (await move()));
    });
    // With a delay, each transfer mostly waits, and running them one after another would take over a minute.
    if (roundTrip > 0) await Promise.all(moves.map((move) => move()));
    else for (const move of moves) await move().then(() => promisify(execFile)('sync'));
  }
  const figures = samples.figures().toSorted((a, b) => a.name.localeCompare(b.name));
  const speed = (name: string): number => median(figures.find((figure) => figure.name === name)?.samples ?? []);
  const shares = DIRECTIONS.map((direction): Row => {
    const share = speed(`${direction}, ssh`) / speed(`${direction}, scp`);
    const target = { wanted: `at least ${MIN_RATIO}`, met: share >= MIN_RATIO };
    return { name: `${direction}, ssh against scp`, unit: 'times', samples: [share], target };
  });
  return [...figures, ...shares];
}

async function byScp(local: Machine, remote: Machine): Promise<TransferMethod> {
  async function copy(from: string, to: string): Promise<number> {
    const began = performance.now();
    await promisify(execFile)('scp', ['-q', from, to], { env: local.env });
    return performance.now() - began;
  }
  writeFileSync(join(local.workspace, 'empty'), '');
  const login = await copy(join(local.workspace, 'empty'), `devbox:${remote.workspace}`);
  return (direction, name) => {
    const [here, there] = [join(local.workspace, name), join(remote.workspace, name)];
    writeRandomFile(direction === 'up' ? here : there);
    return async () => {
      const took = await (direction === 'up' ? copy(here, `devbox:${there}`) : copy(`devbox:${there}`, here));
      if (statSync(here).size !== statSync(there).size) throw new Error('scp copied less than the file.');
      return took - login;
    };
  };
}

/** An upload is timed from Enter until the message is in the transcript, so it includes the copy to the outbox. */
function byWindow(screen: Screen, local: Machine, remote: Machine): TransferMethod {
  return (direction, name) => {
    writeRandomFile(join((direction === 'up' ? local : remote).workspace, name));
    const typed = direction === 'up' ? `here is ${name}` : `/files ${name}`;
    return async () => {
      if (direction === 'up') await screen.send(`/attach ${name}`);
      screen.type(typed);
      const began = await waitForScreen(screen, `› ${typed}`);
      screen.type('\r');
      // The notice about the previous file stays on screen until the composer is cleared.
      await waitForScreen(screen, (visible) => !visible.includes(`› ${typed}`));
      return (await waitForScreen(screen, direction === 'up' ? `▌ ${typed}` : 'Opened a read-only copy')) - began;
    };
  };
}

/** Writes random data and syncs it, so that flushing the file is not part of any measured time. */
function writeRandomFile(path: string): void {
  const block = randomBytes(BLOCK_BYTES);
  const file = openSync(path, 'w');
  for (let size = 0; size < FILE_BYTES; size += BLOCK_BYTES) writeFileSync(file, block);
  fsyncSync(file);
  closeSync(file);
}
