// One of the two engines of a move, and how to ask it something across drops.
import {
  Alarm,
  type Clock,
  type EngineMessage,
  engineMessages,
  moveRefusals,
  Refusal,
  type Request,
  refusals,
} from '@belay/wire';
import { type DialOptions, EngineConnection, type Greeting } from '../connection/engine-connection.ts';

/** A move is given up when it has got nowhere for this long. Running it again resumes it. */
export const PATIENCE_MS = 2 * 60 * 1000;
export const TICK_MS = 2_000;

export interface MoveEnd {
  /** A started connection, which the caller closes. It may be a window's, or come from `connectForMove`. */
  readonly engine: EngineConnection;
  /** What the user calls the machine. */
  readonly machine: string;
}

/** Gives up if the first dial fails, and after that redials for ever. */
export function connectForMove(dialOptions: DialOptions): EngineConnection {
  let wasUp = false;
  const engine = new EngineConnection(dialOptions, {
    shouldRetry: () => wasUp,
    up: () => {
      wasUp = true;
    },
    changed: () => {},
  });
  engine.start();
  return engine;
}

/** Resolves once the engine is connected. Rejects only with a final refusal. */
export function reach({ engine, machine }: MoveEnd, clock: Clock, signal?: AbortSignal): Promise<Greeting> {
  const { promise, resolve, reject } = Promise.withResolvers<Greeting>();
  const deadline = new Alarm(clock, () => reject(moveRefusals.unreachable(machine)));
  const check = (): void => {
    const { state, greeting } = engine;
    const why = state.state === 'ended' ? (state.why ?? moveRefusals.unreachable(machine)) : undefined;
    if (signal?.aborted) reject(moveRefusals.cancelled());
    else if (why) reject(new Refusal(why.code, why.message, true));
    else if (greeting && state.state === 'connected') resolve(greeting);
    // A first dial may be waiting for a password or an upload.
    else if (state.state === 'reconnecting') deadline.ensure(PATIENCE_MS);
  };
  const unsubscribe = engine.subscribe(check);
  signal?.addEventListener('abort', check);
  check();
  return promise.finally(() => {
    deadline.clear();
    unsubscribe();
    signal?.removeEventListener('abort', check);
  });
}

/** Runs `tick` regularly while `work` lasts. */
export async function withTicks<T>(clock: Clock, tick: () => void, work: () => Promise<T>): Promise<T> {
  const timer: Alarm = new Alarm(clock, () => {
    timer.set(TICK_MS);
    tick();
  });
  timer.set(TICK_MS);
  try {
    return await work();
  } finally {
    timer.clear();
  }
}

export const isRetryable = (error: unknown): error is Refusal => error instanceof Refusal && !error.final;

export const sleep = (clock: Clock, ms: number): Promise<void> => new Promise((resolve) => clock.after(ms, resolve));

/** Sends a request that is safe to repeat until it is answered, and returns the last message of the answer. */
export async function askUntilAnswered(
  end: MoveEnd,
  request: Request,
  clock: Clock,
  signal?: AbortSignal,
): Promise<EngineMessage | undefined> {
  for (const deadline = clock.now() + PATIENCE_MS; ; await sleep(clock, TICK_MS)) {
    const stream = (await reach(end, clock, signal)).connection.open(request);
    const watch = (): void => {
      if (signal?.aborted || end.engine.state.state !== 'connected') stream.end(refusals.lost());
      else end.engine.ping();
    };
    try {
      return await withTicks(clock, watch, async () => {
        let last: EngineMessage | undefined;
        for await (const message of stream.read(engineMessages)) last = message;
        return last;
      });
    } catch (error) {
      if (error instanceof Refusal && error.code === 'unsupported') throw moveRefusals.notSupported(end.machine);
      if (!isRetryable(error) || clock.now() > deadline) throw error;
    }
  }
}
