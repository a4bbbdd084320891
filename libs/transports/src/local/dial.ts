// A surface's end of the engine's socket. If nothing is listening, it starts the engine.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, diskRefusal, type Home, isHeld, refuseIfHeldElsewhere } from '@belay/home';
import { type OpenPipe, type Refusal, refusals, type Transport } from '@belay/wire';
import { deferredPipe } from '../deferred-pipe.ts';
import { framed } from '../framed.ts';
import { untilHeard } from '../until-heard.ts';
import { findEngine, signalEngine } from './engine-process.ts';
import { stopMark } from './stop-mark.ts';

const POLL_MS = 15;
const ANSWER_SECONDS = 10;
/** For an engine that this process has launched, which may have a large store to migrate on a busy machine. */
const START_SECONDS = 30;
const NOT_LISTENING: readonly unknown[] = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EAGAIN'];

/** `start` resolves when an engine has been launched. Without it, there has to be one already. */
export function localTransport(home: Home, start?: () => Promise<void>): Transport {
  let starting: Promise<void> | undefined;
  let reached = false;
  let answered = false;

  async function reach(signal: AbortSignal): Promise<OpenPipe> {
    const socket = await connectToEngine(home, home.socket, startOnce, signal);
    reached = true;
    socket.once('data', () => {
      answered = true;
    });
    return (listener) => framed(socket, listener);
  }

  /** Resolves with why the engine does not answer, unless `over` aborts first. */
  async function awaitSilence(over: AbortSignal): Promise<Refusal> {
    // Counted, and not read from a clock, so that time for which this process was itself suspended is left out.
    const second = (): Promise<void> => sleep(1_000, undefined, { signal: over });
    await second();
    for (let seconds = 1; starting; seconds++) {
      if (seconds === START_SECONDS) return refusals.engineDidNotStart(home.engineLog);
      await second();
    }
    const engine = await findEngine(home);
    over.throwIfAborted();
    if (engine?.suspended) {
      // Someone may have paused it on purpose. A new command that would start one resumes it, and no open window does.
      if (!start || answered) return refusals.engineSuspended(engine.pid);
      await signalEngine(home, engine.pid, 'SIGCONT');
    }
    for (let seconds = 1; seconds < ANSWER_SECONDS; seconds++) await second();
    if (!isHeld(home)) return refusals.engineDidNotStart(home.engineLog);
    return existsSync(home.socket) ? refusals.engineFrozen() : refusals.engineSocketGone(home.socket);
  }

  function startOnce(): Promise<void> {
    if (!start) throw refusals.engineNotRunning();
    if (reached && existsSync(stopMark(home))) throw refusals.engineStopped();
    starting ??= start().finally(() => {
      starting = undefined;
    });
    return starting;
  }

  const open: OpenPipe = (listener) => deferredPipe(listener, reach);
  const dial: OpenPipe = (listener) =>
    untilHeard(open, listener, async (over) => {
      const why = await awaitSilence(over).catch((error: unknown) => diskRefusal(home.root, error));
      if (!over.aborted) listener.parked?.(why);
    });
  return { dial, selfTimed: true };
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
