// The list of every conversation's checkpoints. Their files are in the shadows.
import { Database } from '@belay/home';
import type { Snapshot } from './snapshot.ts';

const MIGRATIONS = [
  `CREATE TABLE checkpoints (
    conversation TEXT NOT NULL, number INTEGER NOT NULL, workspace TEXT NOT NULL, turn TEXT NOT NULL,
    gist TEXT NOT NULL, began INTEGER NOT NULL, ended INTEGER, before TEXT NOT NULL, after TEXT, snapshot TEXT NOT NULL,
    PRIMARY KEY (conversation, number)
  ) STRICT;
  CREATE TABLE said (conversation TEXT NOT NULL, what TEXT NOT NULL, PRIMARY KEY (conversation, what)) STRICT;`,
];
const COLUMNS = 'conversation, number, workspace, turn, gist, began, ended, before, after';
const ONE = 'conversation = ? AND number = ?';

/** The workspace before a turn, and after it. */
export interface Checkpoint {
  readonly conversation: string;
  readonly number: number;
  readonly workspace: string;
  readonly turn: string;
  /** How the turn's message starts. */
  readonly gist: string;
  readonly began: number;
  readonly ended: number | null;
  readonly before: string;
  /** None while the turn runs, or if its end could not be recorded. */
  readonly after: string | null;
}

type Beginning = Pick<Checkpoint, 'conversation' | 'workspace' | 'turn' | 'gist' | 'began'>;

export class Catalogue {
  readonly #db: Database;

  constructor(path: string) {
    this.#db = new Database(path, MIGRATIONS);
  }

  /** Oldest first. */
  of(conversation: string): Checkpoint[] {
    return this.#db.all(`SELECT ${COLUMNS} FROM checkpoints WHERE conversation = ? ORDER BY number`, conversation);
  }

  latest(conversation: string): Checkpoint | undefined {
    const sql = `SELECT ${COLUMNS} FROM checkpoints WHERE conversation = ? ORDER BY number DESC LIMIT 1`;
    return this.#db.get(sql, conversation);
  }

  snapshotOf({ conversation, number }: Checkpoint): Snapshot {
    const row = this.#db.get<{ snapshot: string }>(
      `SELECT snapshot FROM checkpoints WHERE ${ONE}`,
      conversation,
      number,
    );
    return JSON.parse(row?.snapshot ?? '');
  }

  begin(beginning: Beginning, snapshot: Snapshot): Checkpoint {
    const { conversation, workspace, turn, gist, began } = beginning;
    const number = (this.latest(conversation)?.number ?? 0) + 1;
    const row = [conversation, number, workspace, turn, gist, began, snapshot.tree, JSON.stringify(snapshot)];
    this.#db.run('INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, NULL, ?, NULL, ?)', ...row);
    return { ...beginning, number, before: snapshot.tree, ended: null, after: null };
  }

  /** A turn that changed nothing leaves no checkpoint. */
  end({ conversation, number, before }: Checkpoint, ended: number, after: string | null): void {
    if (after === before) this.#db.run(`DELETE FROM checkpoints WHERE ${ONE}`, conversation, number);
    else this.#db.run(`UPDATE checkpoints SET ended = ?, after = ? WHERE ${ONE}`, ended, after, conversation, number);
  }

  /** Whether another conversation was changing the same workspace at some time between these two. */
  isShared({ conversation, workspace }: Checkpoint, from: number, to: number): boolean {
    const sql = `SELECT 1 FROM checkpoints
      WHERE workspace = ? AND conversation != ? AND began < ? AND (ended IS NULL OR ended > ?)`;
    return this.#db.get(sql, workspace, conversation, to, from) !== undefined;
  }

  isUsedBesides(conversation: string, workspace: string): boolean {
    const sql = 'SELECT 1 FROM checkpoints WHERE workspace = ? AND conversation != ?';
    return this.#db.get(sql, workspace, conversation) !== undefined;
  }

  /** Those of these that the conversation has not been told of, which from now on it has. */
  news(conversation: string, things: readonly string[]): string[] {
    const add = (what: string): boolean =>
      this.#db.run('INSERT OR IGNORE INTO said VALUES (?, ?)', conversation, what) > 0;
    return things.length === 0 ? [] : this.#db.transaction('lazy', () => things.filter(add));
  }

  /** If it goes wrong again in the same way, that is news again. */
  mended(conversation: string, prefix: string): void {
    const sql = 'DELETE FROM said WHERE conversation = ? AND instr(what, ?) = 1';
    this.#db.transaction('lazy', () => this.#db.run(sql, conversation, prefix));
  }

  forget(conversation: string): void {
    this.#db.transaction('synced', () => {
      for (const table of ['checkpoints', 'said'])
        this.#db.run(`DELETE FROM ${table} WHERE conversation = ?`, conversation);
    });
  }

  close(): void {
    this.#db.close();
  }
}
