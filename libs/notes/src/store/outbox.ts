// The notes that were written here, with their receipts once they have been delivered.
import { type Note, noteRefusals, type Receipt } from '@belay/wire';
import { checkNoteText, hashNote, type Route, type Sent } from '../note.ts';
import { insertNote, type NoteDatabase, type Page } from './database.ts';

/** Updates apply only to undelivered notes, so that a concurrent failed attempt cannot overwrite a receipt. */
const UNDELIVERED = "id = ? AND box = 'outbox' AND stored IS NULL";

export class Outbox {
  readonly #db: NoteDatabase;

  constructor(db: NoteDatabase) {
    this.#db = db;
  }

  add(note: Note, route: Route): Sent {
    checkNoteText(note.data);
    this.#db.write((tx) => insertNote(tx, note, route));
    return this.get(note.id);
  }

  get(id: string): Sent {
    const [note] = this.#db.selectNotes<Sent>("id = ? AND box = 'outbox'", id);
    if (!note) throw noteRefusals.notOurs(id);
    return note;
  }

  list(page: Page): Sent[] {
    return this.#db.page('outbox', page);
  }

  /** The routes that have undelivered notes. */
  routes(): Route[] {
    return this.#db.rows('SELECT kind, address, name FROM notes WHERE stored IS NULL GROUP BY kind, address');
  }

  /** The ids of a route's undelivered notes, oldest first. */
  undelivered({ kind, address }: Route, limit = Number.MAX_SAFE_INTEGER): string[] {
    const sql = 'SELECT id FROM notes WHERE stored IS NULL AND kind = ? AND address = ? ORDER BY seq LIMIT ?';
    return this.#db.rows<{ id: string }>(sql, kind, address, limit).map(({ id }) => id);
  }

  /** Stores a receipt. Throws if its id or hash does not match the note. */
  recordReceipt(note: Sent, { id, sha256, stored }: Receipt): void {
    if (id !== note.id || sha256 !== hashNote(note)) throw noteRefusals.badReceipt(note.route.name);
    this.#db.write((tx) => tx.run(`UPDATE notes SET stored = ?, failure = NULL WHERE ${UNDELIVERED}`, stored, id));
  }

  recordFailures(failures: Iterable<readonly [id: string, message: string]>): void {
    this.#db.write((tx) => {
      for (const [id, message] of failures) tx.run(`UPDATE notes SET failure = ? WHERE ${UNDELIVERED}`, message, id);
    });
  }

  readdress(id: string, { kind, address, name }: Route): void {
    const sql = `UPDATE notes SET kind = ?, address = ?, name = ?, failure = NULL WHERE ${UNDELIVERED}`;
    this.#db.write((tx) => tx.run(sql, kind, address, name, id));
  }
}
