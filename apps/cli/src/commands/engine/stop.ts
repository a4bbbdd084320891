// `belay engine stop`: asks the engine to stop, and sends it signals if it does not respond.
import { setTimeout as sleep } from 'node:timers/promises';
import { ask } from '@belay/client';
import { type Home, isHeld, refuseIfHeldElsewhere } from '@belay/home';
import { findEngine, leaveStopMark, type StopKind, signalEngine } from '@belay/transports/local';
import { Refusal, refusals } from '@belay/wire';
import type { Context } from '../../context.ts';
import { print, remark } from '../../output.ts';

const POLL_MS = 10;
const ANSWER_MS = 4_000;
/** After it responds, the engine waits up to 4 s for its turns to end, and then 4 s for everything else. */
const STOP_MS = 12_000;
/** After SIGTERM, the engine makes only the second of those waits. */
const SIGNAL_MS = 5_000;

type StopResponse = 'stopping' | 'not running' | 'none';

export async function engineStop(context: Context): Promise<undefined> {
  const stopped = await stopEngine(context);
  if (stopped === 'forced') print('The engine did not respond, so it was ended with a signal.');
  else print(stopped ? 'The engine has stopped.' : 'The engine is not running.');
}

/** Resolves when the engine has released its lock on BELAY_HOME, or with undefined if it was not running. */
async function stopEngine(context: Context): Promise<StopKind | undefined> {
  const { home } = context;
  const before = await findEngine(home);
  if (before?.suspended) await signalEngine(home, before.pid, 'SIGCONT');
  const answer = await askToStop(context);
  if (answer === 'not running') return undefined;
  if (await waitForUnlock(home, answer === 'none' ? 0 : STOP_MS)) return 'clean';
  refuseIfHeldElsewhere(home);
  const engine = await findEngine(home);
  if (!engine) throw refusals.engineNotFound(home.root);
  // The engine did stop, and another command has already started a new one.
  if (answer === 'stopping' && before && engine.pid !== before.pid) return 'clean';
  await forceStop(home, engine.pid);
  return 'forced';
}

/** Resolves at the engine's first response. The connection stays open until the engine closes it. */
function askToStop(context: Context): Promise<StopResponse> {
  const { promise, resolve, reject } = Promise.withResolvers<StopResponse>();
  const timer = setTimeout(resolve, ANSWER_MS, 'none');
  const follow = async (): Promise<void> => {
    for await (const _ of ask(context.runningEngine(), { type: 'stop' })) resolve('stopping');
  };
  follow().catch((error: unknown) => {
    const code = error instanceof Refusal ? error.code : undefined;
    if (code === 'engine-not-running') resolve('not running');
    else if (code === 'engine-stopped') resolve('stopping');
    // The engine's socket is unusable, but the engine must still be stopped.
    else if (isHeld(context.home)) resolve('none');
    else reject(error);
  });
  return promise.finally(() => clearTimeout(timer));
}

async function forceStop(home: Home, pid: number): Promise<void> {
  try {
    leaveStopMark(home, 'forced');
  } catch {
    remark('The stop could not be recorded, so an open window will start the engine again.');
  }
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    await signalEngine(home, pid, signal);
    if (await waitForUnlock(home, SIGNAL_MS)) return;
  }
  if (((await findEngine(home))?.pid ?? pid) === pid) throw refusals.engineWillNotEnd(pid);
}

async function waitForUnlock(home: Home, withinMs: number): Promise<boolean> {
  for (const deadline = performance.now() + withinMs; isHeld(home); await sleep(POLL_MS)) {
    if (performance.now() >= deadline) return false;
  }
  return true;
}
