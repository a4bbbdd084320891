// The tables of moves (M2): what a source needs to take a conversation back, and what a target has received.
import type { Database } from '@belay/home';

export interface Arrival {
  readonly move: string;
  readonly conversation: string;
  /** The hash of the secret that starts it. */
  readonly lock: string;
  /** The staged copy, as JSON. Null once it has started. */
  readonly staged: string | null;
}

export class Moves {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Keeps the work that a commit took out of the source's copy, until the target is known to have started. */
  saveSuspended(conversation: string, work: string): void {
    this.#db.run('INSERT OR REPLACE INTO departures VALUES (?, ?)', conversation, work);
  }

  takeSuspended(conversation: string): string | undefined {
    const row = this.#db.get<{ work: string }>('SELECT work FROM departures WHERE conversation = ?', conversation);
    this.#db.run('DELETE FROM departures WHERE conversation = ?', conversation);
    return row?.work;
  }

  findArrival(move: string): Arrival | undefined {
    return this.#db.get('SELECT move, conversation, lock, staged FROM arrivals WHERE move = ?', move);
  }

  /** Lists the staged moves of this conversation, and any that were staged before `before`. */
  listStaged(conversation: string, before: number): string[] {
    const sql = 'SELECT move FROM arrivals WHERE staged IS NOT NULL AND (conversation = ? OR at < ?)';
    return this.#db.all<{ move: string }>(sql, conversation, before).map(({ move }) => move);
  }

  stage({ move, conversation, lock, staged }: Arrival, at: number): void {
    this.#db.run('INSERT OR REPLACE INTO arrivals VALUES (?, ?, ?, ?, ?)', move, conversation, at, lock, staged);
  }

  /** The row stays for good: without it, a late `move-start` would be declined, and the source would take over too. */
  markStarted({ move, conversation }: Arrival): void {
    this.#db.run('UPDATE arrivals SET staged = NULL WHERE move = ?', move);
    this.#db.run('DELETE FROM received_parts WHERE conversation = ?', conversation);
  }

  dropStaged(move: string): void {
    this.#db.run('DELETE FROM arrivals WHERE move = ? AND staged IS NOT NULL', move);
  }

  /** Returns whether the part is here now. It is taken from an earlier copy of `owner` if that has it. */
  gatherPart(conversation: string, owner: string, hash: string, at: number): boolean {
    const db = this.#db;
    const copy = `INSERT INTO received_parts SELECT ?, hash, ?, data FROM blobs
      WHERE conversation IN (SELECT ? UNION SELECT ancestor FROM lineage WHERE conversation = ?) AND hash = ? LIMIT 1`;
    return (
      db.get('SELECT 1 FROM received_parts WHERE conversation = ? AND hash = ?', conversation, hash) !== undefined ||
      db.transaction('lazy', () => db.run(copy, conversation, at, owner, owner, hash)) > 0
    );
  }

  /** What has been received expires counting from here, even if it is only files, or this attempt adds nothing. */
  markAttempt(conversation: string, at: number): void {
    const sql = "INSERT OR REPLACE INTO received_parts VALUES (?, '', ?, x'')";
    this.#db.transaction('lazy', () => this.#db.run(sql, conversation, at));
  }

  /** Whether anything is kept for a move that has not started. */
  hasUnfinished(): boolean {
    const sql = 'SELECT 1 FROM received_parts UNION ALL SELECT 1 FROM arrivals WHERE staged IS NOT NULL LIMIT 1';
    return this.#db.get(sql) !== undefined;
  }

  /** The write is synced along with the copy that is staged after it. */
  addPart(conversation: string, hash: string, data: Uint8Array, at: number): void {
    const sql = 'INSERT OR IGNORE INTO received_parts VALUES (?, ?, ?, ?)';
    this.#db.transaction('lazy', () => this.#db.run(sql, conversation, hash, at, data));
  }

  readPart(conversation: string, hash: string): Uint8Array | undefined {
    const sql = 'SELECT data FROM received_parts WHERE conversation = ? AND hash = ?';
    return this.#db.get<{ data: Uint8Array }>(sql, conversation, hash)?.data;
  }

  /** Lists the conversations that have received no part since `before`, and have no staged copy. */
  listAbandoned(before: number): string[] {
    const sql = `SELECT conversation FROM received_parts
      WHERE conversation NOT IN (SELECT conversation FROM arrivals WHERE staged IS NOT NULL)
      GROUP BY conversation HAVING max(at) < ?`;
    return this.#db.all<{ conversation: string }>(sql, before).map(({ conversation }) => conversation);
  }

  deleteParts(conversation: string): void {
    this.#db.run('DELETE FROM received_parts WHERE conversation = ?', conversation);
  }
}
