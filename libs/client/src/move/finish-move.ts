// Finishes a move that its source has committed. Any window may do this, any number of times (M2).
import { type Clock, type Forwarding, moveRefusals, refusals } from '@belay/wire';
import { askUntilAnswered, type MoveEnd } from './move-end.ts';

const SETTLE_MS = 3_000;

interface FinishOptions {
  /** The whole id. */
  readonly conversation: string;
  readonly forwarding: Forwarding;
  readonly target: MoveEnd;
  /** It is told the outcome if it is connected. It takes a declined conversation back only once it has been told. */
  readonly source?: MoveEnd;
  /** As in `MoveOptions`. */
  readonly environment?: Readonly<Record<string, string>>;
  readonly clock: Clock;
  readonly signal?: AbortSignal;
}

/** Resolves once the target has started the conversation. Throws `move-declined` if it never will. */
export async function finishMove(options: FinishOptions): Promise<void> {
  const { conversation, forwarding, target, source, environment, clock, signal } = options;
  const { move, engine, secret } = forwarding;
  const start = { type: 'move-start', conversation, move, engine, secret, environment } as const;
  const outcome = await askUntilAnswered(target, start, clock, signal);
  if (outcome?.type !== 'move-outcome') throw refusals.garbled('no outcome of the move');
  const { isStarted } = outcome;
  const settle = { type: 'move-settle', conversation, move, isStarted } as const;
  if (!isStarted) {
    if (source) await askUntilAnswered(source, settle, clock, signal);
    throw moveRefusals.declined(target.machine);
  }
  if (forwarding.isStarted || !source?.engine.greeting) return;
  // The conversation is running, whether or not the source hears of it, so a source that has gone is not waited for.
  const stream = source.engine.greeting.connection.open(settle);
  const cancel = clock.after(SETTLE_MS, () => stream.end(refusals.lost()));
  await stream.waitForEnd().catch(() => {});
  cancel();
}
