// The notes that other machines have delivered here.
import { type Cancel, type Note, noteRefusals, type Receipt } from '@belay/wire';
import { checkNoteText, hashNote, type NoteSender, type Received } from '../note.ts';
import { insertNote, type NoteDatabase, type Page } from './database.ts';

export class Inbox {
  readonly #db: NoteDatabase;

  constructor(db: NoteDatabase) {
    this.#db = db;
  }

  /** Stores a note, synced to disk. A note that was already received is not stored again, and gets the same receipt. */
  take(note: Note, { route, proof }: NoteSender): Receipt {
    checkNoteText(note.data);
    const sha256 = hashNote(note);
    return this.#db.write((tx) => {
      const [known] = this.#db.selectNotes<Received>("id = ? AND box = 'inbox'", note.id);
      if (known) {
        const sameHeaders = (['label', 'written', 'replyTo'] as const).every((field) => known[field] === note[field]);
        if (!sameHeaders || known.receipt.sha256 !== sha256) throw noteRefusals.idReused(note.id);
        return known.receipt;
      }
      const stored = Date.now();
      insertNote(tx, note, route, { proof, stored });
      return { id: note.id, sha256, stored };
    });
  }

  list(page: Page, only?: 'unread'): Received[] {
    return this.#db.page('inbox', page, only);
  }

  get unread(): number {
    return this.#db.rows<{ unread: number }>('SELECT unread FROM tally')[0]?.unread ?? 0;
  }

  /** Reports the unread count immediately, and whenever it changes. An unreadable store counts as zero. */
  watchUnread(listener: (count: number) => void): Cancel {
    let reported: number | undefined;
    const report = (): void => {
      let count = 0;
      try {
        count = this.unread;
      } catch {
        // `belay link inbox` reports the error.
      }
      if (count !== reported) listener(count);
      reported = count;
    };
    const stop = this.#db.changes.listen(report);
    report();
    return stop;
  }

  markRead(notes: readonly Received[]): void {
    const unread = notes.filter((note) => note.unread);
    if (unread.length === 0) return;
    this.#db.write((tx) => {
      for (const { id } of unread) tx.run("UPDATE notes SET unread = 0 WHERE id = ? AND box = 'inbox'", id);
    });
  }

  /** Resolves with the first non-empty result of `query`, which is rerun only when the store may have changed. */
  async waitFor(query: () => Received[], signal: AbortSignal): Promise<Received[]> {
    let wake = (): void => {};
    const stop = this.#db.changes.listen(() => wake());
    signal.addEventListener('abort', () => wake());
    try {
      for (let found = query(); ; found = query()) {
        if (found.length > 0) return found;
        signal.throwIfAborted();
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    } finally {
      stop();
    }
  }
}
