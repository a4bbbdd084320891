// Reads a conversation's rows in batches for a move, and writes those that arrive. Nothing here loads all of them.
import type { Database, Durability } from '@belay/home';
import { moveRefusals, type Summary } from '@belay/wire';
import type { AttachedFile } from './attached-files.ts';
import type { VisibleRows } from './forks-and-removals.ts';

const BATCH_ROWS = 2_000;

export interface BlobInfo {
  readonly id: number;
  readonly hash: string;
  readonly size: number;
  readonly page: number | null;
}

export type RequestRow = readonly [id: string, digest: string | null, outcome: string, taken: number];
export type SpanRow = readonly [writer: number, start: number, stop: number];

export class MovedRows {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  transaction<T>(durability: Durability, work: () => T): T {
    return this.#db.transaction(durability, work);
  }

  listChildren(parent: string): string[] {
    const sql = 'SELECT id FROM conversations WHERE parent = ? ORDER BY rowid';
    return this.#db.all<{ id: string }>(sql, parent).map(({ id }) => id);
  }

  /** The bytes of the pages, text and history. */
  measure({ ancestor, blobs, memos }: VisibleRows): number {
    const sum = (column: string, table: string, last: number): number => {
      const sql = `SELECT total(octet_length(${column})) AS bytes FROM ${table} WHERE conversation = ? AND id <= ?`;
      return this.#db.get<{ bytes: number }>(sql, ancestor, last)?.bytes ?? 0;
    };
    return sum('data', 'blobs', blobs) + sum('memo', 'memos', memos);
  }

  *blobs({ ancestor, blobs }: VisibleRows): Generator<BlobInfo> {
    const sql = `SELECT id, hash, length(data) AS size, page FROM blobs
      WHERE conversation = ? AND id > ? AND id <= ? ORDER BY id LIMIT ${BATCH_ROWS}`;
    const after = (id: number): BlobInfo[] => this.#db.all(sql, ancestor, id, blobs);
    for (let rows = after(0); rows.length > 0; rows = after(rows.at(-1)?.id ?? blobs)) yield* rows;
  }

  /** Oldest first, as JSON. An item may hold images, so they are read one at a time. */
  *history({ ancestor, memos }: VisibleRows): Generator<string> {
    const sql = 'SELECT id, memo FROM memos WHERE conversation = ? AND id > ? AND id <= ? ORDER BY id LIMIT 1';
    const after = (id: number): { id: number; memo: string } | undefined => this.#db.get(sql, ancestor, id, memos);
    for (let row = after(0); row; row = after(row.id)) yield row.memo;
  }

  *requests(conversation: string): Generator<RequestRow[]> {
    const sql = `SELECT id, digest, outcome, taken FROM requests
      WHERE conversation = ? AND id > ? ORDER BY id LIMIT ${BATCH_ROWS}`;
    const after = (id: string): RequestRow[] => this.#listValues(sql, conversation, id);
    for (let rows = after(''); rows.length > 0; rows = after(rows.at(-1)?.[0] ?? '~')) yield rows;
  }

  *spans(conversation: string): Generator<SpanRow[]> {
    const sql = `SELECT writer, start, stop FROM spans
      WHERE conversation = ? AND (writer, start) > (?, ?) ORDER BY writer, start LIMIT ${BATCH_ROWS}`;
    const after = ([writer, start]: SpanRow): SpanRow[] => this.#listValues(sql, conversation, writer, start);
    for (let rows = after([Number.MIN_SAFE_INTEGER, 0, 0]); rows.length > 0; rows = after(rows.at(-1) as SpanRow))
      yield rows;
  }

  /** Oldest first. The empty ones tell a returning window that its text was sent. */
  listDrafts(conversation: string): string[] {
    const sql = 'SELECT id FROM drafts WHERE conversation = ? ORDER BY at';
    return this.#db.all<{ id: string }>(sql, conversation).map(({ id }) => id);
  }

  listAttachments(conversation: string): AttachedFile[] {
    return this.#db.all('SELECT * FROM attachments WHERE conversation = ? ORDER BY path', conversation);
  }

  addConversation(summary: Pick<Summary, 'id' | 'workspace' | 'title' | 'updated' | 'messages' | 'parent'>): void {
    const { id, workspace, title, updated, messages, parent = null } = summary;
    const sql = 'INSERT INTO conversations (id, workspace, title, updated, messages, parent) VALUES (?, ?, ?, ?, ?, ?)';
    this.#db.run(sql, id, workspace, title, updated, messages, parent);
  }

  /** Copies a part that was received for `root`, and has been checked, without reading it into memory. */
  addBlob(conversation: string, root: string, hash: string, page: number | null): void {
    const sql = `INSERT INTO blobs (conversation, hash, page, data)
      SELECT ?, hash, ?, data FROM received_parts WHERE conversation = ? AND hash = ?
      ON CONFLICT DO UPDATE SET page = coalesce(excluded.page, page)`;
    if (this.#db.run(sql, conversation, page, root, hash) === 0) throw moveRefusals.badData('a missing part');
  }

  addRequest(conversation: string, row: RequestRow): void {
    this.#db.run('INSERT OR IGNORE INTO requests VALUES (?, ?, ?, ?, ?)', conversation, ...row);
  }

  #listValues<Row>(sql: string, ...values: (string | number)[]): Row[] {
    return this.#db.all<object>(sql, ...values).map((row) => Object.values(row) as Row);
  }
}
