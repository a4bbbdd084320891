// A surface's end of the engine's socket. If nothing is listening, it starts the engine.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, diskRefusal, type Home, isHeld, refuseIfHeldElsewhere } from '@belay/home';
import { type OpenPipe, refusals, type Transport } from '@belay/wire';
import { deferredPipe } from '../deferred-pipe.ts';
import { framed } from '../framed.ts';

const POLL_MS = 15;
const NOT_LISTENING: readonly unknown[] = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EAGAIN'];

/** While this file exists, `belay engine stop` had the last word. */
export const stopMark = (home: Home): string => home.run('stopped');

/** `start` resolves when an engine has been launched. Without it, there has to be one already. */
export function localTransport(home: Home, start?: () => Promise<void>): Transport {
  let starting: Promise<void> | undefined;
  let reached = false;

  async function reach(signal: AbortSignal): Promise<OpenPipe> {
    const socket = await connectToEngine(home, home.socket, startOnce, signal);
    reached = true;
    return (listener) => framed(socket, listener);
  }

  function startOnce(): Promise<void> {
    if (!start) throw refusals.engineNotRunning();
    if (reached && existsSync(stopMark(home))) throw refusals.engineStopped();
    starting ??= start().finally(() => {
      starting = undefined;
    });
    return starting;
  }

  return { dial: (listener) => deferredPipe(listener, reach) };
}

/** `path` is one of its sockets. `start` is called when there is no engine. Nothing is read until it is resumed. */
export async function connectToEngine(
  home: Home,
  path: string,
  start: () => Promise<void>,
  signal: AbortSignal,
): Promise<Socket> {
  for (;;) {
    const socket = await tryConnect(path);
    if (socket) return socket;
    signal.throwIfAborted();
    refuseIfHeldElsewhere(home);
    // An engine that holds the lock and does not listen is on its way in or out.
    if (isHeld(home)) await sleep(POLL_MS);
    else await start();
  }
}

async function tryConnect(path: string): Promise<Socket | undefined> {
  const socket = connect(path).pause();
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    if (NOT_LISTENING.includes(codeOf(error))) return undefined;
    throw diskRefusal(path, error);
  }
}
