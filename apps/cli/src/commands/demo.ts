// `belay demo`: a relay, an engine and a paired window, in a separate BELAY_HOME.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasModel } from '@belay/agent';
import { askFor } from '@belay/client';
import { Home, isLocked, readRecord } from '@belay/home';
import { deviceName, launch } from '@belay/transports/local';
import { findMachine, loadKeys, type Machine, pair, relayTransport, saveMachine } from '@belay/transports/relay';
import { type Serving, systemClock, type Transport } from '@belay/wire';
import * as z from 'zod/mini';
import type { Context } from '../context.ts';
import { needsTerminal, showWindow } from '../window.ts';
import { demoMachine } from './demo-host.ts';
import { statusOf } from './engine.ts';
import { stopEngine } from './engine-stop.ts';

const POLL_MS = 25;
const LAST_LOOKS = 5;

export async function demo(own: Context): Promise<number> {
  needsTerminal();
  const settings = own.settings();
  const far = demoMachine(own);
  const device = new Home({ BELAY_HOME: join(far.home.root, 'device') }).prepare();
  let starting: Promise<void> | undefined;
  const host = async (): Promise<void> => {
    if (!starting && isLocked(far.home.run('demo.lock'))) return;
    starting ??= launch(own.home, own.program, ['engine', 'demo-host'], own.folder).finally(() => {
      starting = undefined;
    });
    await starting;
  };
  try {
    const serving = await served(far, host);
    const keys = await loadKeys(device.root);
    const machine = findMachine(device.root, serving.name) ?? (await pairUp(far, device, serving));
    // The relay exits while every window is suspended, and restarts on a different port.
    const relay = (): string => readRecord(far.home.run('relay.json'), z.string()) ?? serving.relay;
    const transport: Transport = {
      machine: machine.name,
      dial(listener) {
        // If the relay cannot start, this dial fails and the next one tries again.
        host().catch(() => {});
        return relayTransport({ machine: { ...machine, relay: relay() }, keys, clock: systemClock }).dial(listener);
      },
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
    // Stopping the engine also stops the relay.
    if (await isUnused(far)) await stopEngine(far);
  }
}

/** Checks several times, because this window's disconnection passes through the relay and may arrive a little late. */
async function isUnused(far: Context): Promise<boolean> {
  for (let looks = 0; looks < LAST_LOOKS; looks++) {
    const status = await statusOf(far);
    if (!status || status.active.some(({ state }) => state === 'running')) return false;
    if (status.windows === 0) return true;
    await sleep(POLL_MS);
  }
  return false;
}

async function served(far: Context, host: () => Promise<void>): Promise<Serving> {
  for (;;) {
    await host();
    const serving = (await statusOf(far).catch(() => undefined))?.serving;
    if (serving && !serving.down) return serving;
    await sleep(POLL_MS);
  }
}

async function pairUp(far: Context, device: Home, { name, relay }: Serving): Promise<Machine> {
  const askCode = async (): Promise<string> => (await askFor(far.engine(), { type: 'pair' }, 'code'))[0]?.code ?? '';
  const machine = await pair({ relay, name, keys: await loadKeys(device.root), deviceName: deviceName(), askCode });
  saveMachine(device.root, machine);
  return machine;
}
