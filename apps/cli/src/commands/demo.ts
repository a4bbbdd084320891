// `belay demo`: a relay, an engine and a paired window, in a BELAY_HOME of their own.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasModel } from '@belay/agent';
import { askFor } from '@belay/client';
import { Home, isLocked, readRecord, takeLock, writeRecord } from '@belay/home';
import { deviceName } from '@belay/transports/local';
import { findMachine, loadKeys, type Machine, pair, relayTransport, saveMachine } from '@belay/transports/relay';
import { startRelay } from '@belay/transports/relay-server';
import { refusals, type Serving, systemClock, type Transport } from '@belay/wire';
import * as z from 'zod/mini';
import { Context, definedOf } from '../context.ts';
import { keepServing } from '../serving.ts';
import { needsTerminal, showWindow } from '../window.ts';
import { statusOf, stopEngine } from './engine.ts';

const POLL_MS = 100;
const LAST_LOOKS = 5;

export async function demo(own: Context): Promise<number> {
  needsTerminal();
  const settings = own.settings();
  const far = new Context(own.program.script, new Home({ BELAY_HOME: join(own.home.root, 'demo') }), [
    'engine',
    'run',
    '--demo',
  ]);
  const device = new Home({ BELAY_HOME: join(far.home.root, 'device') }).prepare();
  const leaving = new AbortController();
  const hosting = host(far, definedOf(settings), leaving.signal);
  try {
    const serving = await Promise.race([served(far, leaving.signal), hosting]);
    if (!serving) throw refusals.notServing();
    const keys = await loadKeys(device.root);
    const machine = findMachine(device.root, serving.name) ?? (await pairUp(far, device, serving));
    // The relay moves when the window that ran it closes and another takes over.
    const relay = (): string => readRecord(far.home.run('relay.json'), z.string()) ?? serving.relay;
    const transport: Transport = {
      machine: machine.name,
      dial: (listener) =>
        relayTransport({ machine: { ...machine, relay: relay() }, keys, clock: systemClock }).dial(listener),
    };
    const again = process.env.npm_lifecycle_event === 'start' ? 'npm start' : 'belay demo';
    const banner = [
      `Demo: this window reaches ${machine.name} through a relay on this machine, which sees only ciphertext.`,
      hasModel(settings) ? 'It uses your own model.' : 'No model is set, so a scripted one answers. Type anything.',
      `For a second window, run \`${again}\` in another terminal.`,
    ];
    const target = { mode: 'latest', dir: own.folder } as const;
    return await showWindow(device, { ...far.reach(transport), target }, banner.join('\n'));
  } finally {
    leaving.abort();
    await hosting.catch(() => {});
  }
}

/** One demo window at a time runs the relay and `serve`. The last to leave stops the engine, unless a turn runs. */
async function host(far: Context, environment: Record<string, string>, leaving: AbortSignal): Promise<undefined> {
  const path = far.home.run('demo.lock');
  let lock = isLocked(path) ? undefined : takeLock(path);
  while (!lock) {
    await sleep(POLL_MS, undefined, { signal: leaving });
    lock = isLocked(path) ? undefined : takeLock(path);
  }
  const relay = await startRelay({ host: '127.0.0.1', port: 0, folder: join(far.home.root, 'relay') });
  const serving = keepServing(
    far.engine(),
    { type: 'serve', relay: relay.url, dir: far.folder, environment },
    () => {},
  );
  try {
    writeRecord(far.home.run('relay.json'), relay.url);
    await serving.up;
    await Promise.race([serving.over, sleep(2 ** 31 - 1, undefined, { signal: leaving }).catch(() => {})]);
    if (await isUnused(far)) await stopEngine(far);
  } finally {
    serving.close();
    await relay.close();
    lock.release();
  }
}

/** This window's goodbye goes round by the relay, so it may reach the engine a little after the first look. */
async function isUnused(far: Context): Promise<boolean> {
  for (let looks = 0; looks < LAST_LOOKS; looks++) {
    const status = await statusOf(far);
    if (!status || status.active.some(({ state }) => state === 'running')) return false;
    if (status.windows === 0) return true;
    await sleep(POLL_MS / 4);
  }
  return false;
}

async function served(far: Context, leaving: AbortSignal): Promise<Serving> {
  for (;;) {
    const serving = (await statusOf(far).catch(() => undefined))?.serving;
    if (serving && !serving.down) return serving;
    await sleep(POLL_MS / 4, undefined, { signal: leaving });
  }
}

async function pairUp(far: Context, device: Home, { name, relay }: Serving): Promise<Machine> {
  const askCode = async (): Promise<string> => (await askFor(far.engine(), { type: 'pair' }, 'code'))[0]?.code ?? '';
  const machine = await pair({ relay, name, keys: await loadKeys(device.root), deviceName: deviceName(), askCode });
  saveMachine(device.root, machine);
  return machine;
}
