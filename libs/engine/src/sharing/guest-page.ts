// A guest's copy of the live page. It is a document of its own, since the real one's status is not the guest's to read.
import { capture, type Entry, LivePage, type Status } from '@belay/conversation';
import type { EngineMessage } from '@belay/wire';
import * as Y from 'yjs';
import type { Transcript } from '../conversation/transcript.ts';

/** Names what a guest gets, so that a new field of the status is hidden from guests. */
function toGuestStatus({ title, turn, calls, questions, plan }: Status): Status {
  return {
    title,
    turn: turn && { id: turn.id, at: turn.at, step: turn.step, crashes: 0 },
    calls: calls.map(({ entry, started, subAgent }) => ({ entry, started, subAgent, id: '', action: '' })),
    questions,
    plan,
    queue: [],
    held: false,
  };
}

export class GuestPage {
  #copy: { readonly feed: Transcript['feed']; readonly page: LivePage } | undefined;
  #last: Entry | undefined;
  #status = '';

  /** Returns the message that brings the guest up to date, unless it is already. */
  update(transcript: Transcript): EngineMessage<'page' | 'live'> | undefined {
    const status = toGuestStatus(transcript.status);
    const statusBefore = this.#status;
    this.#status = JSON.stringify(status);
    if (this.#copy?.feed !== transcript.feed) {
      const live = transcript.readLive();
      this.#copy = { feed: transcript.feed, page: LivePage.reopen(live, status) };
      this.#last = live.entries.at(-1);
      return { type: 'page', data: Y.encodeStateAsUpdate(this.#copy.page.doc) };
    }
    const { page } = this.#copy;
    const update = capture(page.doc, () => {
      for (const entry of transcript.readLive(this.#last?.id).entries) this.#add(page, entry);
      if (this.#status !== statusBefore) page.set(status);
    });
    return update && { type: 'live', data: LivePage.encodeUpdate(update) };
  }

  #add(page: LivePage, entry: Entry): void {
    const last = this.#last;
    this.#last = entry;
    if (entry.id !== last?.id) page.append(entry);
    else if ('text' in entry && 'text' in last) page.appendText(entry.id, entry.text.slice(last.text.length));
  }
}
