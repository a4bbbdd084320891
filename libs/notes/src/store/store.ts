// This machine's inbox and outbox. Notes are never deleted.
import type { Home } from '@belay/home';
import { type Cancel, noteRefusals } from '@belay/wire';
import type { StoredNote } from '../note.ts';
import { NoteDatabase } from './database.ts';
import { Inbox } from './inbox.ts';
import { Outbox } from './outbox.ts';
import { SshCallers } from './ssh-callers.ts';

export class NoteStore {
  readonly inbox: Inbox;
  readonly outbox: Outbox;
  readonly callers: SshCallers;
  readonly #db: NoteDatabase;

  /** No file is opened until the store is first used. */
  constructor(home: Home) {
    this.#db = new NoteDatabase(home);
    this.inbox = new Inbox(this.#db);
    this.outbox = new Outbox(this.#db);
    this.callers = new SshCallers(this.#db);
  }

  /** Finds a note by a prefix of its id. For a note that this machine sent to itself, the inbox copy is returned. */
  find(typed: string): StoredNote {
    const prefix = typed.trim().toLowerCase();
    const [first, ...others] = this.#db.selectNotes(
      'id >= ? AND id < ? ORDER BY id, box LIMIT 3',
      prefix,
      `${prefix}~`,
    );
    if (!first || prefix === '') throw noteRefusals.noNote(typed);
    if (others.some(({ id }) => id !== first.id)) throw noteRefusals.ambiguous(typed);
    return first;
  }

  /** The newest sent and received notes in the same thread as this note. */
  thread({ id }: StoredNote, limit: number): StoredNote[] {
    const clauses = 'thread = (SELECT thread FROM notes WHERE id = ?) ORDER BY seq DESC LIMIT ?';
    return this.#db.selectNotes(clauses, id, limit);
  }

  /** Calls the listener when any process on this machine may have changed the notes. */
  watch(listener: () => void): Cancel {
    return this.#db.changes.listen(listener);
  }

  close(): void {
    this.#db.close();
  }
}
