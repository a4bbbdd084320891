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
import { median, type Row, Samples, type Scenario } from '../scenario.ts';
import { AT_REST, sight } from '../sight.ts';
import type { Stage } from '../stage.ts';

const FILE_BYTES = 256_000_000;
const BLOCK_BYTES = 1_000_000;
const RUNS = 3;
const LEAST_SHARE = 0.5;
const WAYS = ['up', 'down'] as const;
type Way = (typeof WAYS)[number];

/** Creates a new file, and returns a function that transfers it and resolves with the time in milliseconds. */
type Carrier = (way: Way, name: string) => () => Promise<number>;

export const transfer: Scenario = {
  about: '256 MB each way with no delay, less the time to log in',
  run: (stage) => measure(stage, 0),
};

export const distantTransfer: Scenario = {
  about: '256 MB each way at a 100 ms round trip, by all three at once, less the time to log in',
  run: (stage) => measure(stage, 100),
};

async function measure(stage: Stage, roundTrip: number): Promise<Row[]> {
  const model = stage.own(await startModel());
  model.script('', [{ text: 'Noted.' }]);
  const { far, near, links, window } = await stage.pair({ model });
  const caller = await stage.machine();
  const link = await stage.allowLogin(far, caller);
  for (const device of [near, caller]) giveViewer(device);
  const relayed = window('relay');
  await sight(relayed, AT_REST);
  const overSsh = caller.window(['chat', '--new', '--host', `devbox:${far.workspace}`]);
  await sight(overSsh, AT_REST);
  for (const each of [link, links.window]) each.delay(roundTrip);

  const carriers = {
    scp: await byScp(caller, far),
    ssh: byWindow(overSsh, caller, far),
    relay: byWindow(relayed, near, far),
  };
  const samples = new Samples();
  const passes = Array.from({ length: roundTrip > 0 ? 1 : stage.runs(RUNS) }, () => WAYS).flat();
  for (const [pass, way] of passes.entries()) {
    const moves = Object.entries(carriers).map(([name, carrier]) => {
      const move = carrier(way, `${name}-${way}-${pass}.pdf`);
      return async (): Promise<void> => samples.add(`${way}, ${name}`, 'MB/s', FILE_BYTES / 1000 / (await move()));
    });
    // With a delay, each transfer mostly waits, and running them one after another would take over a minute.
    if (roundTrip > 0) await Promise.all(moves.map((move) => move()));
    else for (const move of moves) await move().then(() => promisify(execFile)('sync'));
  }
  const figures = samples.figures().toSorted((a, b) => a.name.localeCompare(b.name));
  const speed = (name: string): number => median(figures.find((figure) => figure.name === name)?.samples ?? []);
  const shares = WAYS.map((way): Row => {
    const share = speed(`${way}, ssh`) / speed(`${way}, scp`);
    const target = { wanted: `at least ${LEAST_SHARE}`, met: share >= LEAST_SHARE };
    return { name: `${way}, ssh against scp`, unit: 'times', samples: [share], target };
  });
  return [...figures, ...shares];
}

async function byScp(near: Machine, far: Machine): Promise<Carrier> {
  async function copy(from: string, to: string): Promise<number> {
    const began = performance.now();
    await promisify(execFile)('scp', ['-q', from, to], { env: near.env });
    return performance.now() - began;
  }
  writeFileSync(join(near.workspace, 'empty'), '');
  const login = await copy(join(near.workspace, 'empty'), `devbox:${far.workspace}`);
  return (way, name) => {
    const [here, there] = [join(near.workspace, name), join(far.workspace, name)];
    fill(way === 'up' ? here : there);
    return async () => {
      const took = await (way === 'up' ? copy(here, `devbox:${there}`) : copy(`devbox:${there}`, here));
      if (statSync(here).size !== statSync(there).size) throw new Error('scp copied less than the file.');
      return took - login;
    };
  };
}

/** An upload is timed from Enter until the message is in the transcript, so it includes the copy to the outbox. */
function byWindow(screen: Screen, near: Machine, far: Machine): Carrier {
  return (way, name) => {
    fill(join((way === 'up' ? near : far).workspace, name));
    const typed = way === 'up' ? `here is ${name}` : `/files ${name}`;
    return async () => {
      if (way === 'up') await screen.send(`/attach ${name}`);
      screen.type(typed);
      const began = await sight(screen, `› ${typed}`);
      screen.type('\r');
      // The notice about the previous file stays on screen until the composer is cleared.
      await sight(screen, (visible) => !visible.includes(`› ${typed}`));
      return (await sight(screen, way === 'up' ? `▌ ${typed}` : 'Opened a read-only copy')) - began;
    };
  };
}

/** Writes random data and syncs it, so that flushing the file is not part of any measured time. */
function fill(path: string): void {
  const block = randomBytes(BLOCK_BYTES);
  const file = openSync(path, 'w');
  for (let size = 0; size < FILE_BYTES; size += BLOCK_BYTES) writeFileSync(file, block);
  fsyncSync(file);
  closeSync(file);
}
