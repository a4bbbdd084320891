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
import type { Context } from '../../context.ts';
import { needsTerminal } from '../../needs-terminal.ts';
import { reportClosed, showWindow, useTerminal } from '../../window.ts';
import { fetchEngineStatus } from '../engine/status.ts';
import { stopEngine } from '../engine/stop.ts';
import { createDemoContext } from './host.ts';

const POLL_MS = 25;
const UNUSED_CHECKS = 5;

export async function demo(context: Context): Promise<number> {
  needsTerminal();
  const settings = context.settings();
  const remote = createDemoContext(context);
  const device = new Home({ BELAY_HOME: join(remote.home.root, 'device') }).prepare();
  let starting: Promise<void> | undefined;
  const ensureHost = async (): Promise<void> => {
    if (!starting && isLocked(remote.home.run('demo.lock'))) return;
    starting ??= launch(context.home, context.program, ['engine', 'demo-host'], context.folder).finally(() => {
      starting = undefined;
    });
    await starting;
  };
  try {
    const serving = await waitUntilServing(remote, ensureHost);
    const keys = await loadKeys(device.root);
    const machine = findMachine(device.root, serving.name) ?? (await pairDevice(remote, device, serving));
    // The relay exits while every window is suspended, and restarts on a different port.
    const relay = (): string => readRecord(remote.home.run('relay.json'), z.string()) ?? serving.relay;
    const transport: Transport = {
      machine: machine.name,
      dial(listener) {
        // If the relay cannot start, this dial fails and the next one tries again.
        ensureHost().catch(() => {});
        return relayTransport({ machine: { ...machine, relay: relay() }, keys, clock: systemClock }).dial(listener);
      },
    };
    const again = process.env.npm_lifecycle_event === 'start' ? 'npm start' : 'belay demo';
    const banner = [
      `Demo: this window reaches ${machine.name} through a relay on this machine, which sees only ciphertext.`,
      hasModel(settings) ? 'It uses your own model.' : 'No model is set, so a scripted one answers. Type anything.',
      `For a second window, run \`${again}\` in another terminal.`,
    ];
    const target = { mode: 'latest', dir: context.folder } as const;
    const options = { ...remote.dialOptions(transport), target, banner: banner.join('\n') };
    return reportClosed(await useTerminal(device, (store) => showWindow(device, { ...options, store })));
  } finally {
    // Stopping the engine also stops the relay.
    if (await isUnused(remote)) await stopEngine(remote);
  }
}

/** Checks several times, because this window's disconnection passes through the relay and may arrive a little late. */
async function isUnused(remote: Context): Promise<boolean> {
  for (let checks = 0; checks < UNUSED_CHECKS; checks++) {
    const status = await fetchEngineStatus(remote);
    if (!status || status.active.some(({ state }) => state === 'running')) return false;
    if (status.windows === 0) return true;
    await sleep(POLL_MS);
  }
  return false;
}

async function waitUntilServing(remote: Context, ensureHost: () => Promise<void>): Promise<Serving> {
  for (;;) {
    await ensureHost();
    const serving = (await fetchEngineStatus(remote).catch(() => undefined))?.serving;
    if (serving && !serving.down) return serving;
    await sleep(POLL_MS);
  }
}

async function pairDevice(remote: Context, device: Home, { name, relay }: Serving): Promise<Machine> {
  const askCode = async (): Promise<string> => (await askFor(remote.engine(), { type: 'pair' }, 'code'))[0]?.code ?? '';
  const machine = await pair({ relay, name, keys: await loadKeys(device.root), deviceName: deviceName(), askCode });
  saveMachine(device.root, machine);
  return machine;
}
