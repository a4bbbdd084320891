// Half an hour of turns, jobs, sub-agents and dropped connections in real time, with a board open and a port forwarded.
// Meanwhile a second engine is left idle.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Prose } from '../bench/prose.ts';
import { type FaultProxy, startFaultProxy } from '../fault-proxy.ts';
import { openBoard } from '../journeys/board/board.ts';
import { dial, exchange, startTestServer } from '../journeys/ports/sockets.ts';
import { bash, CONNECTED, isRunning, open, test } from '../journeys/testbed.ts';
import type { Step } from '../model.ts';
import type { Screen } from '../screen.ts';
import { measureUsage, type ResourceUsage } from './resource-usage.ts';

const MINUTE = 60_000;
const SOAK_MS = Number(process.env.SOAK_MINUTES ?? 30) * MINUTE;
const ROUND_MS = 10_000;
const OUTAGE_MS = 4_000;
const SMALL = { scrollback: 100 };
/** How far the last third's median may exceed the middle third's. The first third is a warm-up. */
const DRIFT: ResourceUsage = { mib: 10, descriptors: 2, processes: 0 };
/** workerd collects garbage only after about 64 MiB, which takes longer than this test, so it gets a fixed limit. */
const RELAY_CEILING_MIB = 160;

const DROPS: readonly ((link: FaultProxy) => void)[] = [
  (link) => link.reset(),
  (link) => link.stall(),
  (link) => link.stall({ forget: true }),
  (link) => {
    link.refuse();
    link.reset();
  },
];

/** A window may have lost the keyboard after a disconnection, or to another window. */
async function takeKeyboard(window: Screen): Promise<void> {
  await window.shows(CONNECTED);
  if (window.text.includes('typing from')) window.type('\r');
  await window.loses('typing from');
}

const job = (command: string): Step => ({ calls: [{ tool: 'bash', args: { command, background: true } }] });

/** Makes connections that end in each way: in order, reset by the server, and reset by the client. */
async function usePort(port: number): Promise<string[]> {
  const replies = await Promise.all([`c${'x'.repeat(100_000)}`, 'eecho', 'r'].map((sent) => exchange(port, sent)));
  const impatient = dial(port);
  impatient.write('l');
  await once(impatient, 'data').finally(() => impatient.resetAndDestroy());
  return replies;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

test.concurrent('memory, descriptors and processes stay flat through turns, jobs, sub-agents, windows and drops', async ({
  testbed,
  expect,
}) => {
  const relay = await testbed.relay();
  const links = [testbed.own(await startFaultProxy(relay.url)), testbed.own(await startFaultProxy(relay.url))];
  const { remote, local, at, serve } = await testbed.pair({ via: { remote: links[0].url, local: links[1].url } });
  const [localWindow, remoteWindow] = [await open(remote, [], SMALL), await open(local, at, SMALL)];
  const engine = Number(await remote.enginePid());
  const board = await openBoard(local, SMALL);
  const server = testbed.own(await startTestServer('127.0.0.1'));
  const forward = local.start(['forward', String(server.port), ...at]);
  const port = Number((await forward.says(/localhost:(\d+), because/))[1]);
  const pids = {
    engine,
    serve: Number(serve.child.pid),
    local: localWindow.pid,
    remote: remoteWindow.pid,
    board: board.pid,
    forward: Number(forward.child.pid),
    relay: relay.pid,
  };
  const prose = new Prose(1);
  const samples: Record<string, ResourceUsage>[] = [];

  /** The ways to send a round's message: plain, with an attachment, and from a short-lived window. */
  const senders = [
    (message) => remoteWindow.send(message),
    (message) => {
      writeFileSync(join(local.workspace, 'file.bin'), randomBytes(512 * 1024));
      remoteWindow.type('/attach file.bin\r');
      return remoteWindow.shows('+ file.bin').then(() => remoteWindow.send(message));
    },
    async (message, round) => {
      const visitor = await open(local, at, SMALL);
      await visitor.send(message);
      await localWindow.shows(`▌ ${message}`);
      await localWindow.loses(new RegExp(`typing from.*${message}`));
      visitor.signal(round % 2 ? 'SIGKILL' : 'SIGHUP');
      await visitor.exited;
    },
  ];

  const started = Date.now();
  let round = 0;
  for (; Date.now() - started < SOAK_MS; round++) {
    const next = sleep(ROUND_MS);
    const [message, ending] = [`round ${round}.`, `Ended ${round}.`];
    const errand = `errand ${round}.`;
    // The sub-agent's job is stopped when it reports.
    testbed.model.script(errand, [job('sleep 600'), bash(`echo ${round} >> errands.txt`), { text: 'Reported.' }]);
    testbed.model.script(message, [
      // The first job prints throughout, like a development server. The others end within their turn.
      ...(round === 0 ? [job('exec node -e "setInterval(() => console.log(Date.now(), process.versions), 100)"')] : []),
      job(`seq 2000; echo ${round} >> jobs.txt`),
      { calls: [{ tool: 'task', args: { title: 'Run an errand', prompt: errand } }] },
      { calls: [{ tool: 'write', args: { path: 'notes.md', content: prose.markdown(1_000, ending) } }] },
      bash(`seq 2000; echo ${round} >> tally.txt`),
      { text: prose.markdown(2_000, ending), chunkSize: 60, delay: 20 },
    ]);
    await takeKeyboard(remoteWindow);
    await senders[round % 7 === 6 ? 2 : round % 2](message, round);
    const link = links[round % 2];
    const dropped = round % 3 === 0;
    if (dropped) DROPS[Math.floor(round / 6) % DROPS.length](link);
    const healed = sleep(dropped ? OUTAGE_MS : 0).then(() => link.heal());
    await expect
      .poll(
        async () => {
          if (localWindow.text.includes('press a key')) await localWindow.answer('y');
          return [localWindow, remoteWindow].map(
            (window) => window.text.includes(ending) && !window.text.includes('esc stops'),
          );
        },
        { timeout: 2 * MINUTE, interval: 250 },
      )
      .toEqual([true, true]);
    await healed;
    await expect.poll(() => usePort(port), { timeout: 2 * MINUTE }).toEqual(['100000 bytes', 'echo', 'ECONNRESET']);
    await next;
    samples.push(Object.fromEntries(Object.entries(pids).map(([who, pid]) => [who, measureUsage(pid)])));
    if (round % 6 === 0) console.log(message, JSON.stringify(samples.at(-1)));
  }

  const eachRound = Array.from({ length: round }, (_, ran) => `${ran}\n`).join('');
  for (const name of ['tally.txt', 'jobs.txt', 'errands.txt'])
    expect(readFileSync(join(remote.workspace, name), 'utf8'), name).toBe(eachRound);
  await board.shows(/idle +round 0\..*\n.*just now/);
  expect(await remote.enginePid()).toBe(engine);
  expect.soft(readFileSync(join(remote.belayHome, 'engine.log'), 'utf8')).toBe('');
  console.log(`${round} rounds; medians of each third:`);
  expect.soft(Math.max(...samples.map(({ relay }) => relay.mib))).toBeLessThan(RELAY_CEILING_MIB);
  const thirds = [0, 1, 2].map((third) => samples.slice((third * round) / 3, ((third + 1) * round) / 3));
  for (const who of Object.keys(pids)) {
    for (const [what, drift] of Object.entries(DRIFT)) {
      const [first, middle, last] = thirds.map((third) => median(third.map((sample) => sample[who][what])));
      console.log(who, what, first, middle, last);
      if (who === 'relay' && what === 'mib') continue;
      expect.soft(last - middle, `${who}: ${what}`).toBeLessThanOrEqual(drift);
    }
  }
});

// The test watches only the engine's pid, because any request would postpone its exit.
test.concurrent('E1: an engine unloads after 30 idle minutes, and exits 2 minutes later', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  expect(await machine.run(['--once', 'hello'])).toMatchObject({ status: 0 });
  const left = Date.now();
  const pid = Number(await machine.enginePid());
  await expect.poll(() => isRunning(pid), { timeout: 34 * MINUTE, interval: 1_000 }).toBe(false);
  const minutes = (Date.now() - left) / MINUTE;
  console.log(`The idle engine left after ${minutes.toFixed(2)} minutes.`);
  expect(minutes).toBeGreaterThan(31.5);
  expect(await machine.run(['export'])).toMatchObject({ status: 0, stdout: expect.stringContaining('Noted.') });
});
