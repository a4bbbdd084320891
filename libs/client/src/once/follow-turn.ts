// `belay wait --events`: reports the latest turn from its start, until there is nothing left to do or a user is needed.
import { type Entry, getActivity, listBlockingQuestions } from '@belay/conversation';
import { final } from '@belay/wire';
import type { EventFeed } from '../events/event-feed.ts';
import { startScriptFeed } from '../events/script-feed.ts';
import type { ScriptEvent } from '../events/turn-event.ts';
import { type Ending, WAITS_FOR_ANSWER } from './endings.ts';
import { joinConversation, type OwnerOptions } from './script-window.ts';

export async function followTurn(
  options: OwnerOptions,
  conversation: string,
  emit: (event: ScriptEvent) => void,
  signal: AbortSignal,
): Promise<Ending> {
  let feed: EventFeed | undefined;
  let end: Entry<'end'> | undefined;
  const isStart = (entry: Entry): boolean => entry.kind === 'message' && entry.turn === undefined;
  const changed = (): void => feed?.readStatus();
  const { window, recent } = await joinConversation(options, conversation, { isStart, changed, signal });
  const { session } = window;
  try {
    feed = startScriptFeed(window, emit, signal);
    recent.follow(recent.all.findLast(isStart)?.id ?? 0, (entry, fresh) => {
      if (entry.kind === 'end') end = entry;
      feed?.add(entry, fresh);
    });
    feed.readStatus();
    // The engine itself answers a question that has a timeout.
    const needsUser = (): boolean =>
      getActivity(session.status) === 'waiting' &&
      listBlockingQuestions(session.status).some(({ timeout }) => !timeout);
    const hasSettled = (): boolean => getActivity(session.status) === 'idle' || needsUser();
    await window.until(() => session.transcript.caughtUp && hasSettled(), signal);
    if (signal.aborted) return { outcome: 'stopped', sentence: 'Interrupted. The turn was not stopped.' };
    if (needsUser()) return WAITS_FOR_ANSWER;
    if (!end) throw final('no-turn', `${conversation} has had no turn yet, so there is nothing to wait for.`);
    await window.until(() => session.connection !== undefined, signal);
    session.markSeen();
    return { outcome: end.outcome, sentence: end.sentence };
  } finally {
    await feed?.after(() => window.close());
    if (!feed) await window.close();
  }
}
