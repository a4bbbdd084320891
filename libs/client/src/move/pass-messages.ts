// One attempt at a move: passes the source's messages to the target and back, until the source commits.
import {
  engineMessages,
  type Forwarding,
  type MoveSourceMessage,
  type MoveTargetMessage,
  moveRefusals,
  moveTargetMessages,
  Refusal,
  type Request,
  refusals,
  type Stream,
} from '@belay/wire';
import type { MovePlan } from './check-move.ts';
import { reach, withTicks } from './move-end.ts';

export type MoveProgress =
  /** `sent` counts the bytes of every attempt. `isPaused` is true once the conversation has stopped for the move. */
  | { readonly stage: 'copying'; readonly sent: number; readonly total: number; readonly isPaused: boolean }
  /** `waitsFor` is a phrase, such as "the model's reply". It is interrupted in `leftMs`. */
  | { readonly stage: 'waiting'; readonly waitsFor: string; readonly leftMs: number }
  /** The target is checking what it got, and making the folder. */
  | { readonly stage: 'staging' }
  | { readonly stage: 'retrying'; readonly why: string }
  /** The source has committed, so the move can no longer be cancelled. */
  | { readonly stage: 'starting' };

export interface Attempt {
  readonly move: string;
  readonly signal: AbortSignal | undefined;
  report(progress: MoveProgress): void;
  /** Adds to the bytes that have been sent, and returns their sum. */
  countSent(bytes: number): number;
}

export async function passMessages(plan: MovePlan, attempt: Attempt): Promise<Forwarding> {
  const { conversation, landing, options } = plan;
  const { source, target, environment, clock } = options;
  const { move, signal } = attempt;
  const [from, to] = [await reach(source, clock, signal), await reach(target, clock, signal)];
  if (to.welcome.engine !== plan.target.engine) throw moveRefusals.otherEngine(target.machine);
  const common = { conversation, move, landing };
  const out = from.connection.open<Request | MoveTargetMessage>({ type: 'move-out', ...common, target: plan.target });
  const arriving = { type: 'move-in', ...common, from: source.machine, environment } as const;
  const into = to.connection.open<Request | MoveSourceMessage>(arriving);
  into.markBulk();
  const fail = (why: unknown): void => {
    for (const stream of [out, into]) stream.end(why instanceof Refusal ? why : refusals.closed());
  };
  const cancel = (): void => fail(moveRefusals.cancelled());
  const renewLease = (): void => {
    for (const { engine } of [source, target]) {
      if (engine.state.state === 'connected') engine.ping();
      else fail(refusals.lost());
    }
    out.send({ type: 'move-alive' });
  };
  signal?.addEventListener('abort', cancel);
  try {
    passAnswers(into, out).catch(fail);
    return await withTicks(clock, renewLease, () => passParts(out, into, plan.bytes, attempt));
  } finally {
    signal?.removeEventListener('abort', cancel);
    fail(refusals.closed());
  }
}

async function passAnswers(into: Stream, out: Stream<MoveTargetMessage>): Promise<void> {
  for await (const message of into.read(moveTargetMessages)) {
    out.send(message);
    if (message.type === 'move-staged') return;
  }
  throw refusals.closed();
}

async function passParts(
  out: Stream,
  into: Stream<MoveSourceMessage>,
  estimate: number,
  { report, countSent }: Attempt,
): Promise<Forwarding> {
  let isPaused = false;
  for await (const message of out.consume(engineMessages)) {
    if (message.type === 'moved') return message.forwarding;
    if (message.type === 'move-waiting')
      report({ stage: 'waiting', waitsFor: message.waitsFor, leftMs: message.leftMs });
    else if (message.type === 'move-paused') isPaused = true;
    else if (message.type === 'move-sealed') report({ stage: 'staging' });
    if (message.type === 'chunk' || message.type === 'move-paused') {
      const sent = countSent(message.type === 'chunk' ? message.data.length : 0);
      report({ stage: 'copying', sent, total: Math.max(sent, estimate), isPaused });
    }
    if (message.type !== 'move-offer' && message.type !== 'chunk' && message.type !== 'move-sealed') continue;
    into.send(message);
    await into.drained();
  }
  throw refusals.closed();
}
