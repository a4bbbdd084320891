// Runs a move to its end: attempts it until the source has committed, and then starts the conversation at the target.
import { newId } from '@belay/conversation';
import { type Forwarding, moveRefusals, Refusal } from '@belay/wire';
import { askSource, type MovePlan } from './check-move.ts';
import { finishMove } from './finish-move.ts';
import { askUntilAnswered, isRetryable, PATIENCE_MS, sleep, TICK_MS } from './move-end.ts';
import { type MoveProgress, passMessages } from './pass-messages.ts';

/** An attempt interrupts the turn, so a failure that repeats, such as a full disk, must not go on for ever. */
const MAX_FAILURES = 5;
/** These are retried for as long as the move gets further. */
const PASSING_CODES = ['lost', 'closed', 'restarting', 'moving', 'move-lease'];

interface RunOptions {
  onProgress?(progress: MoveProgress): void;
  /** Cancels the move, unless the source has committed it. */
  readonly signal?: AbortSignal;
}

/** Resolves once the conversation is running at the target, so that the source may be switched off. */
export async function runMove(plan: MovePlan, runOptions: RunOptions = {}): Promise<Forwarding> {
  const { conversation, options } = plan;
  const forwarding = await commit(plan, runOptions);
  if (forwarding.engine !== plan.target.engine) throw moveRefusals.moved(conversation, forwarding.machine);
  runOptions.onProgress?.({ stage: 'starting' });
  try {
    await finishMove({ ...options, conversation, forwarding });
  } catch (error) {
    const isUnreachable = isRetryable(error) || (error instanceof Refusal && error.code === 'move-unreachable');
    throw isUnreachable ? moveRefusals.unfinished(conversation, forwarding.machine) : error;
  }
  return { ...forwarding, isStarted: true };
}

async function commit(plan: MovePlan, { onProgress, signal }: RunOptions): Promise<Forwarding> {
  const { clock } = plan.options;
  let [sent, failures, advancedAt] = [0, 0, clock.now()];
  const countSent = (bytes: number): number => {
    // The mover receives each byte and sends it again, and both leave buffers behind.
    plan.options.passed?.(2 * bytes);
    sent += bytes;
    return sent;
  };
  for (;;) {
    const move = newId();
    let mayBeStaged = false;
    const report = (progress: MoveProgress): void => {
      mayBeStaged ||= progress.stage === 'staging';
      advancedAt = clock.now();
      onProgress?.(progress);
    };
    try {
      return await passMessages(plan, { move, signal, report, countSent });
    } catch (error) {
      const committed = mayBeStaged ? await findCommit(plan, move) : undefined;
      if (committed) return committed;
      if (!isRetryable(error)) throw error;
      if (mayBeStaged || !PASSING_CODES.includes(error.code)) failures++;
      if (failures >= MAX_FAILURES || clock.now() - advancedAt > PATIENCE_MS) throw error;
      onProgress?.({ stage: 'retrying', why: error.message });
    }
    await sleep(clock, TICK_MS);
  }
}

/** Asks whether the source committed before the attempt broke off. If not, the target can drop what it has staged. */
async function findCommit({ conversation, options }: MovePlan, move: string): Promise<Forwarding | undefined> {
  const { source, target, clock } = options;
  // This ends the attempt at the source, so that the answer after it cannot change.
  const discard = { type: 'move-discard', conversation, move } as const;
  await askUntilAnswered(source, discard, clock);
  const found = await askSource(options, conversation);
  if (found.type === 'moved' && found.forwarding.move === move) return found.forwarding;
  // A copy that this misses is dropped by the next attempt, or expires.
  if (target.engine.state.state === 'connected') await askUntilAnswered(target, discard, clock).catch(() => {});
  return found.type === 'moved' ? found.forwarding : undefined;
}
