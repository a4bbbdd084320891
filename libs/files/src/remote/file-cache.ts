// The cache of remote files. Content is stored once per hash, and hard-linked read-only at `<machine>/<remote path>`.
import { chmodSync, existsSync, linkSync, lstatSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sanitize } from '@belay/client';
import { newId } from '@belay/conversation';
import { Database, makeFolder } from '@belay/home';
import type { Found, Prefix } from '@belay/wire';

const MOST_BYTES = 2 * 1024 ** 3;
/** Added to each file's size for eviction, so that the number of small files is bounded too. */
const OVERHEAD_BYTES = 64 * 1024;

const MIGRATIONS = [
  `CREATE TABLE copies (
     path TEXT PRIMARY KEY, machine TEXT NOT NULL, hash TEXT NOT NULL, size INTEGER NOT NULL,
     executable INTEGER NOT NULL, stamp TEXT NOT NULL, used REAL NOT NULL);
   CREATE INDEX copies_by_hash ON copies (hash)`,
];

export interface Copy extends Prefix {
  /** The local path. */
  readonly path: string;
  /** Whether the remote file is executable. The cached copy never is. */
  readonly executable: 0 | 1;
  /** The inode, size and modification time, which reveal whether the copy was edited despite its read-only mode. */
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

  /** Returns the cached copy of a remote path, which may be out of date. */
  of(farPath: string): Copy | undefined {
    return this.#intact('path = ?', this.#mirrorOf(farPath));
  }

  /** Returns the copy most likely to have the same content: that of the same path, or else one of the same size. */
  like({ path, size }: Found): Copy | undefined {
    return this.of(path) ?? this.#intact('machine = ? AND size = ?', this.#machine, size);
  }

  /** Adds the local file `source` to the cache by hard link. The caller remains responsible for deleting `source`. */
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

  /** The remote path is untrusted, so each part is sanitized to keep the result inside the machine's folder. */
  #mirrorOf(farPath: string): string {
    const names = farPath.split('/').filter(Boolean).map(localName);
    return join(this.#folder, this.#machine, ...(names.length > 0 ? names : ['_']));
  }

  #blobOf(hash: string): string {
    return join(this.#folder, '.hashes', hash);
  }

  /** A remote file may have become a folder or the reverse, so whatever is in the way is deleted first. */
  #link(from: string, to: string): void {
    let above = dirname(to);
    while (!existsSync(above)) above = dirname(above);
    if (!lstatSync(above).isDirectory() && above !== this.#folder) rmSync(above);
    if (lstatSync(to, { throwIfNoEntry: false })?.isDirectory()) rmSync(to, { recursive: true });
    const draft = join(makeFolder(dirname(to)), `.${newId()}`);
    linkSync(from, draft);
    renameSync(draft, to);
    // If both paths were already links to the same file, the rename did nothing and left the temporary one.
    rmSync(draft, { force: true });
  }

  /** Evicts the least recently used content until the cache fits its limit. */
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
      // The loop stops at the first folder that is not empty.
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
