// Access to notes.db, which the engine and commands open concurrently. The file is created on the first write.
import { chmodSync, lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { SQLInputValue } from 'node:sqlite';
import { Database, diskRefusal, type Home, refuseIfHeldElsewhere } from '@belay/home';
import { type Note, noteRefusals } from '@belay/wire';
import { hashNote, type Route, type StoredNote } from '../note.ts';
import { ChangeSignal } from './change-signal.ts';
import { fromRow, MIGRATIONS, type Row } from './schema.ts';

/** Selects one page of the inbox or outbox, newest first. */
export interface Page {
  readonly limit: number;
  /** The id of the last note on the previous page. */
  readonly before?: string;
}

export class NoteDatabase {
  readonly changes: ChangeSignal;
  readonly #home: Home;
  readonly #path: string;
  #db: Database | undefined;

  constructor(home: Home) {
    this.changes = new ChangeSignal(home);
    this.#home = home;
    this.#path = join(home.root, 'notes.db');
  }

  rows<T>(sql: string, ...values: SQLInputValue[]): T[] {
    return this.#db || this.#checkOwnership() ? this.#open().all<T>(sql, ...values) : [];
  }

  /** `clauses` is the SQL that follows WHERE. */
  selectNotes<T extends StoredNote>(clauses: string, ...values: SQLInputValue[]): T[] {
    return this.rows<Row>(`SELECT * FROM notes WHERE ${clauses}`, ...values).map(fromRow<T>);
  }

  page<T extends StoredNote>(box: T['box'], { limit, before }: Page, condition = 'TRUE'): T[] {
    const [end] = this.rows<{ seq: number }>('SELECT seq FROM notes WHERE id = ? AND box = ?', before ?? '', box);
    if (before !== undefined && !end) throw noteRefusals.noNote(before);
    const clauses = `box = ? AND ${condition} AND seq < ? ORDER BY seq DESC LIMIT ?`;
    return this.selectNotes(clauses, box, end?.seq ?? Number.MAX_SAFE_INTEGER, limit);
  }

  /** Runs a synced transaction, then notifies listeners. */
  write<T>(work: (db: Database) => T): T {
    const db = this.#open();
    const result = db.transaction('synced', () => work(db));
    this.changes.notify();
    return result;
  }

  close(): void {
    this.#db?.close();
    this.#db = undefined;
  }

  #open(): Database {
    if (this.#db) return this.#db;
    refuseIfHeldElsewhere(this.#home);
    this.#checkOwnership();
    this.#db = new Database(this.#path, MIGRATIONS);
    return this.#db;
  }

  /** Throws unless this user owns the files, and removes other users' access. Returns whether the database exists. */
  #checkOwnership(): boolean {
    try {
      if (statSync(this.#home.root).uid !== process.getuid?.()) throw noteRefusals.foreign(this.#home.root);
      const [exists = false] = ['', '-wal', '-shm', '-journal'].map((suffix) =>
        checkFileOwnership(this.#path + suffix),
      );
      return exists;
    } catch (error) {
      throw diskRefusal(this.#path, error);
    }
  }
}

function checkFileOwnership(path: string): boolean {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found) return false;
  if (!found.isFile()) throw noteRefusals.linked(path);
  if (found.uid !== process.getuid?.()) throw noteRefusals.foreign(path);
  if (found.mode & 0o077) chmodSync(path, 0o600);
  return true;
}

/** Inserts the note in the inbox if `received` is given, and otherwise in the outbox. */
export function insertNote(db: Database, note: Note, route: Route, received?: { proof: string; stored: number }): void {
  const { id, label, written, replyTo = null, data } = note;
  const thread = db.get<{ thread: string }>('SELECT thread FROM notes WHERE id = ?', replyTo)?.thread ?? replyTo ?? id;
  // Replies that arrived before this note used its id as their thread, so they are moved to its real thread.
  if (thread !== id) db.run('UPDATE notes SET thread = ? WHERE thread = ?', thread, id);
  db.run(
    `INSERT INTO notes
     (id, label, written, reply_to, thread, kind, address, name, sha256, data, box, unread, proof, stored)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[id, label, written, replyTo, thread, route.kind, route.address, route.name, hashNote(note), data],
    ...(received ? ['inbox', 1, received.proof, received.stored] : ['outbox', 0, null, null]),
  );
}
