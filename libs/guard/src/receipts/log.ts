// The hash chain of receipts. SQLite's write lock serializes the processes that append to it or update the head file.
import type { Database } from '@belay/home';
import { sha256 } from '../digest.ts';
import type { HeadFile } from './head-file.ts';
import { type ChainPosition, HEAD_LOST, parseHead, type Receipt, START } from './receipt.ts';
import type { Signer } from './signer.ts';

/** A larger page survives garbage collections, which makes V8 grow its heap by tens of megabytes. */
const PAGE_SIZE = 32;

interface Row {
  readonly seq: number;
  readonly line: string;
}

export class Log {
  readonly #db: Database;
  readonly #file: HeadFile;
  readonly #loadSigner: () => Signer;
  #signer: Signer | undefined;
  /** The last head that this process wrote or verified, which need not be verified again. */
  #trusted: string | undefined;

  constructor(db: Database, file: HeadFile, loadSigner: () => Signer) {
    this.#db = db;
    this.#file = file;
    this.#loadSigner = loadSigner;
  }

  get signer(): Signer {
    this.#signer ??= this.#loadSigner();
    return this.#signer;
  }

  /** Call this in a synced transaction, and `moveHead` after the commit: the head must never be ahead of the log. */
  append(receipt: Omit<Receipt, 'seq' | 'prev'>): ChainPosition {
    const last = this.#chainEnd();
    const seq = last.seq + 1;
    const line = this.signer.sign('receipt', { seq, prev: last.hash, ...receipt });
    this.#db.run('INSERT INTO receipts VALUES (?, ?)', seq, line);
    return { seq, hash: sha256(line) };
  }

  moveHead(head: ChainPosition): void {
    this.#db.transaction('synced', () => {
      if ((this.#readHead()?.seq ?? 0) < head.seq) this.#writeHead(head);
    });
  }

  isEmpty(): boolean {
    return this.#lastRow() === undefined;
  }

  /** Reads the last sequence number and the head together. The head is undefined if it is missing or forged. */
  snapshot(): { readonly last: number; readonly head: ChainPosition | undefined } {
    return this.#db.transaction('synced', () => ({ last: this.#lastRow()?.seq ?? 0, head: this.#readHead() }));
  }

  /** Reads a page at a time, so that a slow reader neither fills memory nor keeps the database locked. */
  *rows(after: number, until: number): Generator<Row> {
    const sql = `SELECT seq, line FROM receipts WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ${PAGE_SIZE}`;
    yield* this.#paged(after, (from) => this.#db.all(sql, from, until));
  }

  *newestFirst(): Generator<Row> {
    const sql = `SELECT seq, line FROM receipts WHERE seq < ? ORDER BY seq DESC LIMIT ${PAGE_SIZE}`;
    yield* this.#paged(Number.MAX_SAFE_INTEGER, (from) => this.#db.all(sql, from));
  }

  *#paged(start: number, page: (from: number) => Row[]): Generator<Row> {
    for (let from: number | undefined = start; from !== undefined; ) {
      const rows = page(from);
      yield* rows;
      from = rows.at(-1)?.seq;
    }
  }

  /** The head is trusted over the log, so that a truncation or an edit stays detectable after later receipts. */
  #chainEnd(): ChainPosition {
    const [head, last] = [this.#readHead(), this.#lastRow()];
    if (!head) return { seq: last?.seq ?? 0, hash: HEAD_LOST };
    return last && last.seq > head.seq ? { seq: last.seq, hash: sha256(last.line) } : head;
  }

  #lastRow(): Row | undefined {
    return this.#db.get('SELECT seq, line FROM receipts ORDER BY seq DESC LIMIT 1');
  }

  #readHead(): ChainPosition | undefined {
    const line = this.#file.read();
    if (line === undefined) return this.#lastRow() ? undefined : this.#writeHead(START);
    if (line !== this.#trusted && !this.signer.verify('head', line)) return undefined;
    this.#trusted = line;
    return parseHead(line)?.head;
  }

  #writeHead(head: ChainPosition): ChainPosition {
    this.#trusted = this.signer.sign('head', { head });
    this.#file.write(this.#trusted);
    return head;
  }
}
