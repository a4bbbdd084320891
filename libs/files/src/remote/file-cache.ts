// The cache of remote files. Content is stored once per hash, and hard-linked read-only at `<machine>/<remote path>`.
import { chmodSync, existsSync, linkSync, lstatSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sanitize } from '@belay/client';
import { newId } from '@belay/conversation';
import { Database, makeFolder } from '@belay/home';
import type { Found, Prefix } from '@belay/wire';

const MAX_BYTES = 2 * 1024 ** 3;
/** Added to each file's size for eviction, so that the number of small files is bounded too. */
const OVERHEAD_BYTES = 64 * 1024;

const MIGRATIONS = [
  `CREATE TABLE copies (
     path TEXT PRIMARY KEY, machine TEXT NOT NULL, hash TEXT NOT NULL, size INTEGER NOT NULL,
     executable INTEGER NOT NULL, stamp TEXT NOT NULL, used REAL NOT NULL);
   CREATE INDEX copies_by_hash ON copies (hash)`,
];

export interface CachedFile extends Prefix {
  /** The local path. */
  readonly path: string;
  /** Whether the remote file is executable. The cached copy never is. */
  readonly executable: 0 | 1;
  /** The inode, size and modification time, which reveal whether the copy was edited despite its read-only mode. */
  readonly stamp: string;
}

export class FileCache {
  readonly #folder: string;
  readonly #machine: string;
  readonly #maxBytes: number;
  readonly #db: Database;

  constructor(folder: string, machine: string, maxBytes: number = MAX_BYTES) {
    this.#folder = folder;
    this.#machine = sanitizeName(machine).replace(/^\./, '_');
    this.#maxBytes = maxBytes;
    this.#db = new Database(join(makeFolder(folder), '.index.db'), MIGRATIONS);
  }

  /** Returns the cached copy of a remote path, which may be out of date. */
  find(remotePath: string): CachedFile | undefined {
    return this.#findUnmodified('path = ?', this.#localPath(remotePath));
  }

  /** Returns the copy most likely to have the same content: that of the same path, or else one of the same size. */
  findSimilar({ path, size }: Found): CachedFile | undefined {
    return this.find(path) ?? this.#findUnmodified('machine = ? AND size = ?', this.#machine, size);
  }

  /** Adds the local file `source` to the cache by hard link. The caller remains responsible for deleting `source`. */
  add(found: Found, source: string, { hash, size }: Prefix): CachedFile {
    return this.#db.transaction('lazy', () => {
      const path = this.#localPath(found.path);
      const blob = this.#blobPath(hash);
      const known = this.#db.get('SELECT 1 FROM copies WHERE hash = ? AND stamp = ?', hash, readStamp(blob));
      if (!known) this.#link(source, blob);
      chmodSync(blob, 0o400);
      this.#link(blob, path);
      const before = this.#db.get<CachedFile>('SELECT * FROM copies WHERE path = ?', path);
      const copy: CachedFile = { path, hash, size, executable: found.executable ? 1 : 0, stamp: readStamp(blob) };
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

  #findUnmodified(where: string, ...values: (string | number)[]): CachedFile | undefined {
    const copies = this.#db.all<CachedFile>(
      `SELECT * FROM copies WHERE ${where} ORDER BY used DESC LIMIT 8`,
      ...values,
    );
    return copies.find(({ path, stamp }) => readStamp(path) === stamp);
  }

  /** The remote path is untrusted, so each part is sanitized to keep the result inside the machine's folder. */
  #localPath(remotePath: string): string {
    const names = remotePath.split('/').filter(Boolean).map(sanitizeName);
    return join(this.#folder, this.#machine, ...(names.length > 0 ? names : ['_']));
  }

  #blobPath(hash: string): string {
    return join(this.#folder, '.hashes', hash);
  }

  /** A remote file may have become a folder or the reverse, so whatever is in the way is deleted first. */
  #link(from: string, to: string): void {
    let ancestor = dirname(to);
    while (!existsSync(ancestor)) ancestor = dirname(ancestor);
    if (!lstatSync(ancestor).isDirectory() && ancestor !== this.#folder) rmSync(ancestor);
    if (lstatSync(to, { throwIfNoEntry: false })?.isDirectory()) rmSync(to, { recursive: true });
    const tempPath = join(makeFolder(dirname(to)), `.${newId()}`);
    linkSync(from, tempPath);
    renameSync(tempPath, to);
    // If both paths were already links to the same file, the rename did nothing and left the temporary one.
    rmSync(tempPath, { force: true });
  }

  /** Evicts the least recently used content until the cache fits its limit. */
  #evict(keepHash: string): void {
    const sql = `SELECT hash FROM (
        SELECT hash, SUM(MAX(size) + COUNT(*) * ?) OVER (ORDER BY MAX(used) DESC, hash) AS total
        FROM copies GROUP BY hash)
      WHERE total > ? AND hash <> ?`;
    for (const { hash } of this.#db.all<Prefix>(sql, OVERHEAD_BYTES, this.#maxBytes, keepHash)) {
      for (const { path } of this.#db.all<CachedFile>('SELECT * FROM copies WHERE hash = ?', hash))
        this.#removeCopy(path);
      this.#db.run('DELETE FROM copies WHERE hash = ?', hash);
      this.#dropIfUnused(hash);
    }
  }

  #dropIfUnused(hash: string): void {
    if (!this.#db.get('SELECT 1 FROM copies WHERE hash = ?', hash)) rmSync(this.#blobPath(hash), { force: true });
  }

  #removeCopy(path: string): void {
    try {
      rmSync(path, { force: true });
      for (let folder = dirname(path); folder !== this.#folder; folder = dirname(folder)) rmdirSync(folder);
    } catch {
      // The loop stops at the first folder that is not empty.
    }
  }
}

const sanitizeName = (name: string): string =>
  sanitize(name.toWellFormed())
    .replace(/[/\\\t\n]/g, '_')
    .replace(/^\.{0,2}$/, '_$&');

function readStamp(path: string): string {
  const stats = existsSync(path) ? lstatSync(path) : undefined;
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : 'gone';
}
