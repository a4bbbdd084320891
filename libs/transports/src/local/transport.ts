// The local transport: connects a window to the engine's Unix socket, and starts the engine if none is running.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, diskRefusal, type Home, isHeld, refuseIfHeldElsewhere } from '@belay/home';
import { type OpenPipe, type Refusal, refusals, type Transport } from '@belay/wire';
import { deferredPipe } from '../deferred-pipe.ts';
import { watchFirstFrame } from '../first-frame.ts';
import { framedPipe } from '../framed-pipe.ts';
import { findEngine, signalEngine } from './engine-process.ts';
import { stopMarkerPath } from './stop-marker.ts';

const POLL_MS = 15;
const ANSWER_TIMEOUT_SECONDS = 10;
/** The timeout for an engine that this process launched, which may have a large store to migrate on a busy machine. */
const START_TIMEOUT_SECONDS = 30;
const NOT_LISTENING: readonly unknown[] = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EAGAIN'];

/** `start` launches an engine and resolves when it is ready. Without `start`, an engine must already be running. */
export function localTransport(home: Home, start?: () => Promise<void>): Transport {
  let starting: Promise<void> | undefined;
  let connectedBefore = false;
  let answered = false;

  async function connectPipe(signal: AbortSignal): Promise<OpenPipe> {
    const socket = await connectToEngine(home, home.socket, startOnce, signal);
    connectedBefore = true;
    socket.once('data', () => {
      answered = true;
    });
    return (listener) => framedPipe(socket, socket, listener);
  }

  /** Waits for the engine's timeout, then works out why it has not answered. Rejects if a frame arrives first. */
  async function diagnoseTimeout(firstFrame: AbortSignal): Promise<Refusal> {
    // Seconds are counted rather than read from a clock, to leave out time during which this process was suspended.
    const second = (): Promise<void> => sleep(1_000, undefined, { signal: firstFrame });
    await second();
    for (let seconds = 1; starting; seconds++) {
      if (seconds === START_TIMEOUT_SECONDS) return refusals.engineDidNotStart(home.engineLog);
      await second();
    }
    const engine = await findEngine(home);
    firstFrame.throwIfAborted();
    if (engine?.suspended) {
      // The user may have suspended the engine on purpose, so only a new command resumes it, never an open window.
      if (!start || answered) return refusals.engineSuspended(engine.pid);
      await signalEngine(home, engine.pid, 'SIGCONT');
    }
    for (let seconds = 1; seconds < ANSWER_TIMEOUT_SECONDS; seconds++) await second();
    if (!isHeld(home)) return refusals.engineDidNotStart(home.engineLog);
    return existsSync(home.socket) ? refusals.engineFrozen() : refusals.engineSocketGone(home.socket);
  }

  function startOnce(): Promise<void> {
    if (!start) throw refusals.engineNotRunning();
    if (connectedBefore && existsSync(stopMarkerPath(home))) throw refusals.engineStopped();
    starting ??= start().finally(() => {
      starting = undefined;
    });
    return starting;
  }

  const open: OpenPipe = (listener) => deferredPipe(listener, connectPipe);
  const dial: OpenPipe = (listener) =>
    watchFirstFrame(open, listener, async (firstFrame) => {
      const why = await diagnoseTimeout(firstFrame).catch((error: unknown) => diskRefusal(home.root, error));
      if (!firstFrame.aborted) listener.parked?.(why);
    });
  return { dial, selfTimed: true };
}

/** Connects to the engine's socket at `path`, calling `start` if no engine runs. The socket is returned paused. */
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
    // An engine that holds the lock but is not listening is starting up or shutting down.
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
