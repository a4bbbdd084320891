// A surface's end of the engine's socket. If nothing is listening, it starts the engine.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, diskRefusal, type Home, isHeld, refuseIfHeldElsewhere } from '@belay/home';
import { type OpenPipe, type PipeListener, type Refusal, refusals, type Transport } from '@belay/wire';
import { deferredPipe } from '../deferred-pipe.ts';
import { framed } from '../framed.ts';
import { untilHeard } from '../until-heard.ts';
import { findEngine, signalEngine } from './engine-process.ts';
import { stopMark } from './stop-mark.ts';

const POLL_MS = 15;
/** After this much silence, a dial looks at the engine's process. */
const INSPECT_MS = 1_000;
/** Just short of the timeout of any dial, whose sentence blames the network. */
const ANSWER_MS = 9_000;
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

  function explainSilence({ parked }: PipeListener, over: AbortSignal): void {
    const deadline = setTimeout(() => parked?.(whySilent(home)), ANSWER_MS);
    const inspect = async (): Promise<void> => {
      const engine = await findEngine(home);
      if (!engine?.suspended || over.aborted) return;
      // Someone may have paused it on purpose. A new command that would start one resumes it, and no open window does.
      if (start && !answered) return signalEngine(home, engine.pid, 'SIGCONT');
      clearTimeout(deadline);
      parked?.(refusals.engineSuspended(engine.pid));
    };
    // If that fails, the deadline says what is known.
    const inspection = setTimeout(() => inspect().catch(() => {}), INSPECT_MS);
    over.addEventListener('abort', () => {
      clearTimeout(inspection);
      clearTimeout(deadline);
    });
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
  return { dial: (listener) => untilHeard(open, listener, (over) => explainSilence(listener, over)) };
}

function whySilent(home: Home): Refusal {
  try {
    if (!isHeld(home)) return refusals.engineDidNotStart(home.engineLog);
    return existsSync(home.socket) ? refusals.engineFrozen() : refusals.engineSocketGone(home.socket);
  } catch (error) {
    return diskRefusal(home.root, error);
  }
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
