// This device's copies of far files: kept once by hash, and linked read-only under `<machine>/<far path>`.
import { chmodSync, existsSync, linkSync, lstatSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sanitize } from '@belay/client';
import { newId } from '@belay/conversation';
import { Database, makeFolder } from '@belay/home';
import type { Found, Prefix } from '@belay/wire';

const MOST_BYTES = 2 * 1024 ** 3;
/** What a copy costs beyond its bytes, so that small ones are bounded too. */
const OVERHEAD_BYTES = 64 * 1024;

const MIGRATIONS = [
  `CREATE TABLE copies (
     path TEXT PRIMARY KEY, machine TEXT NOT NULL, hash TEXT NOT NULL, size INTEGER NOT NULL,
     executable INTEGER NOT NULL, stamp TEXT NOT NULL, used REAL NOT NULL);
   CREATE INDEX copies_by_hash ON copies (hash)`,
];

export interface Copy extends Prefix {
  /** On this device. */
  readonly path: string;
  /** It is over there. No copy ever is. */
  readonly executable: 0 | 1;
  /** Tells whether someone has written to it in spite of its mode. */
  readonly stamp: string;
}

export class Copies {
  readonly #folder: string;
  readonly #machine: string;
  readonly #mostBytes: number;
  readonly #db: Database;

  constructor(folder: string, machine: string, mostBytes: number = MOST_BYTES) {
    this.#folder = folder;
    this.#machine = localName(machine).replace(/^\./, '_');
    this.#mostBytes = mostBytes;
    this.#db = new Database(join(makeFolder(folder), '.index.db'), MIGRATIONS);
  }

  /** The copy of that path, however old. */
  of(farPath: string): Copy | undefined {
    return this.#intact('path = ?', this.#mirrorOf(farPath));
  }

  /** The copy that is likeliest to hold the same bytes: that path's, or else any of its size, as after a rename. */
  like({ path, size }: Found): Copy | undefined {
    return this.of(path) ?? this.#intact('machine = ? AND size = ?', this.#machine, size);
  }

  /** `whole` is a file with those bytes, which the caller removes if it is its own. */
  keep(found: Found, whole: string, { hash, size }: Prefix): Copy {
    return this.#db.transaction('lazy', () => {
      const path = this.#mirrorOf(found.path);
      const blob = this.#blobOf(hash);
      const known = this.#db.get('SELECT 1 FROM copies WHERE hash = ? AND stamp = ?', hash, stampOf(blob));
      if (!known) this.#link(whole, blob);
      chmodSync(blob, 0o400);
      this.#link(blob, path);
      const before = this.#db.get<Copy>('SELECT * FROM copies WHERE path = ?', path);
      const copy: Copy = { path, hash, size, executable: found.executable ? 1 : 0, stamp: stampOf(blob) };
      const used = performance.timeOrigin + performance.now();
      const sql = 'INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?, ?, ?)';
      this.#db.run(sql, path, this.#machine, hash, size, copy.executable, copy.stamp, used);
      if (before) this.#dropIfUnused(before.hash);
      this.#evict(hash);
      return copy;
    });
  }

  close(): void {
    this.#db.close();
  }

  #intact(where: string, ...values: (string | number)[]): Copy | undefined {
    const copies = this.#db.all<Copy>(`SELECT * FROM copies WHERE ${where} ORDER BY used DESC LIMIT 8`, ...values);
    return copies.find(({ path, stamp }) => stampOf(path) === stamp);
  }

  /** The far side never chooses a local path: whatever it says, this stays under the machine's folder. */
  #mirrorOf(farPath: string): string {
    const names = farPath.split('/').filter(Boolean).map(localName);
    return join(this.#folder, this.#machine, ...(names.length > 0 ? names : ['_']));
  }

  #blobOf(hash: string): string {
    return join(this.#folder, '.hashes', hash);
  }

  /** Over there a file may have become a folder, or a folder a file, so what is in the way goes. */
  #link(from: string, to: string): void {
    let above = dirname(to);
    while (!existsSync(above)) above = dirname(above);
    if (!lstatSync(above).isDirectory() && above !== this.#folder) rmSync(above);
    if (lstatSync(to, { throwIfNoEntry: false })?.isDirectory()) rmSync(to, { recursive: true });
    const draft = join(makeFolder(dirname(to)), `.${newId()}`);
    linkSync(from, draft);
    renameSync(draft, to);
    // A rename onto another link to the same file leaves both.
    rmSync(draft, { force: true });
  }

  /** The least recently used go first. */
  #evict(spared: string): void {
    const sql = `SELECT hash FROM (
        SELECT hash, SUM(MAX(size) + COUNT(*) * ?) OVER (ORDER BY MAX(used) DESC, hash) AS total
        FROM copies GROUP BY hash)
      WHERE total > ? AND hash <> ?`;
    for (const { hash } of this.#db.all<Prefix>(sql, OVERHEAD_BYTES, this.#mostBytes, spared)) {
      for (const { path } of this.#db.all<Copy>('SELECT * FROM copies WHERE hash = ?', hash)) this.#unmirror(path);
      this.#db.run('DELETE FROM copies WHERE hash = ?', hash);
      this.#dropIfUnused(hash);
    }
  }

  #dropIfUnused(hash: string): void {
    if (!this.#db.get('SELECT 1 FROM copies WHERE hash = ?', hash)) rmSync(this.#blobOf(hash), { force: true });
  }

  #unmirror(path: string): void {
    try {
      rmSync(path, { force: true });
      for (let folder = dirname(path); folder !== this.#folder; folder = dirname(folder)) rmdirSync(folder);
    } catch {
      // The first folder that is not empty ends it.
    }
  }
}

const localName = (name: string): string =>
  sanitize(name.toWellFormed())
    .replace(/[/\\\t\n]/g, '_')
    .replace(/^\.{0,2}$/, '_$&');

function stampOf(path: string): string {
  const stats = existsSync(path) ? lstatSync(path) : undefined;
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : 'gone';
}
