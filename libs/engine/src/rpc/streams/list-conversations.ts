// Lists the engine's conversations, and streams every change to their summaries (M1).
import { Alarm, type Request, type Summary } from '@belay/wire';
import type { StreamHandler } from '../handler.ts';

const ROWS_PER_MESSAGE = 500;
/** A change is sent at once, and those that follow within this time are sent together. */
const PAUSE_MS = 50;
/** How many summaries are remembered, so that they are not sent twice. */
const MAX_REMEMBERED = 64;

export const listConversations: StreamHandler<'list', 'store'> = async ({ store, caller, stream }, request) => {
  const workspace = caller.resolveWorkspace(request.dir);
  const conversations = (request.waitingOnly ? store.active() : store.list()).flatMap(
    (summary) => selectFor(request, summary) ?? [],
  );
  do {
    stream.send({ type: 'conversations', workspace, conversations: conversations.splice(0, ROWS_PER_MESSAGE) });
    await stream.drained();
  } while (conversations.length > 0 && stream.open);
};

export const watchConversations: StreamHandler<'watch', 'store' | 'clock'> = async (context, request) => {
  const { store, clock, stream } = context;
  const changed = new Set<string>();
  const lastSent = new Map<string, string>();
  const failed = Promise.withResolvers<never>();
  let isSending = false;

  const sendChanged = (): void => {
    const [conversations, removed]: [Summary[], string[]] = [[], []];
    for (const id of [...changed].slice(0, ROWS_PER_MESSAGE)) {
      changed.delete(id);
      const summary = selectFor(request, store.findListed(id));
      const text = JSON.stringify(summary ?? null);
      if (lastSent.get(id) === text) continue;
      lastSent.delete(id);
      lastSent.set(id, text);
      if (lastSent.size > MAX_REMEMBERED) lastSent.delete(lastSent.keys().next().value ?? id);
      if (summary) conversations.push(summary);
      else removed.push(id);
    }
    if (conversations.length + removed.length === 0) return;
    stream.send({ type: 'conversations', conversations, removed });
    pause.set(PAUSE_MS);
  };
  // A peer that is behind is sent nothing, and later only the newest state of each conversation (T1).
  const sendWhenDrained = (): void => {
    if (isSending || pause.pending || changed.size === 0) return;
    isSending = true;
    stream
      .drained()
      .then(() => {
        isSending = false;
        if (!stream.open) return;
        sendChanged();
        sendWhenDrained();
      })
      .catch(failed.reject);
  };
  const pause: Alarm = new Alarm(clock, sendWhenDrained);
  const stopListening = store.changes.listen((id) => {
    changed.add(id);
    sendWhenDrained();
  });
  try {
    await Promise.race([stream.waitForEnd(), failed.promise]);
  } finally {
    stopListening();
    pause.clear();
  }
};

/** A peer that only counts the waiting conversations has no use for their questions. */
function selectFor({ waitingOnly }: Request<'list' | 'watch'>, summary: Summary | undefined): Summary | undefined {
  if (!waitingOnly) return summary;
  return summary?.state === 'waiting' ? { ...summary, question: undefined } : undefined;
}
