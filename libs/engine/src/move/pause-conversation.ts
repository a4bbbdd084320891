// Brings a conversation to rest between two steps, and lets it go on again.
import { isWorking } from '@belay/conversation';
import { type Clock, type EngineMessage, refusals, type Stream } from '@belay/wire';
import type { Conversation } from '../conversation/conversation.ts';
import { toOneLine } from '../conversation/one-line.ts';

const POLL_MS = 50;
/** A reply that is cut off is continued at the target, so it is not worth a long wait. */
const REPLY_WAIT_MS = 15_000;
/** A call that is interrupted has an unknown outcome, and is never run again. */
const CALL_WAIT_MS = 60_000;
/** Tools end within 3 s of an abort. */
const AGENT_EXIT_MS = 4_000;
const SUBJECT_LENGTH = 60;

interface Blocker {
  readonly waitsFor: string;
  readonly limit: number;
}

/** Sub-agents come first, because suspending their parent abandons them. */
const listMembers = (conversation: Conversation): Conversation[] => [...conversation.subAgents.loaded, conversation];

/** Call `resumeConversation` afterwards, even if this throws. */
export async function pauseConversation(
  conversation: Conversation,
  clock: Clock,
  stream: Stream<EngineMessage>,
): Promise<void> {
  const sleep = (ms: number): Promise<void> => new Promise((resolve) => clock.after(ms, resolve));
  conversation.pause.set('draining');
  let told: string | undefined;
  for (const began = clock.now(); ; await sleep(POLL_MS)) {
    if (!stream.open) throw refusals.closed();
    const waited = clock.now() - began;
    const blocker = listMembers(conversation)
      .map(findBlocker)
      .find((each) => each && waited < each.limit);
    if (!blocker) break;
    const { waitsFor, limit } = blocker;
    if (waitsFor !== told) stream.send({ type: 'move-waiting', waitsFor, leftMs: Math.ceil(limit - waited) });
    told = waitsFor;
  }
  const members = listMembers(conversation);
  conversation.pause.set('frozen');
  for (const { turns } of members) turns.pause();
  const timeout = Promise.withResolvers<void>();
  const cancel = clock.after(AGENT_EXIT_MS, timeout.resolve);
  await Promise.race([Promise.all(members.map(({ turns }) => turns.agentFinished)), timeout.promise]);
  cancel();
  conversation.windows.saveDrafts();
}

export function resumeConversation({ pause, turns }: Conversation): void {
  const wasFrozen = pause.isFrozen;
  pause.set('open');
  if (wasFrozen) turns.resume();
  else turns.advanceOrRetry();
}

/** A question is no reason to wait: its call has not run, and is cancelled by the move. */
function findBlocker({ transcript, turns }: Conversation): Blocker | undefined {
  const { status } = transcript;
  const { turn, calls } = status;
  if (!turn) return undefined;
  if (turn.stopping) return { waitsFor: 'the turn to stop', limit: CALL_WAIT_MS };
  if (turn.task) return isWorking(status) ? { waitsFor: turn.gist ?? turn.task.name, limit: CALL_WAIT_MS } : undefined;
  const running = calls.find(({ started, subAgent }) => started && !subAgent);
  const [call] = running ? transcript.since(running.entry) : [];
  if (call?.kind === 'call')
    return { waitsFor: toOneLine(`${call.tool}: ${call.subject.text}`, SUBJECT_LENGTH), limit: CALL_WAIT_MS };
  turns.sendBufferedText();
  const isReplying = calls.length === 0 && transcript.since(turn.step).some(({ kind }) => kind === 'reply');
  return isReplying ? { waitsFor: "the model's reply", limit: REPLY_WAIT_MS } : undefined;
}
