// The table of attachments: copies that were uploaded from a device, and local files and folders attached by path.
import type { Database } from '@belay/home';

export interface AttachedFile {
  readonly conversation: string;
  readonly path: string;
  /** An uploaded folder is a `copy` too. A `folder` is one that the user added to the workspace. */
  readonly kind: 'copy' | 'file' | 'folder';
  /** Set for a copy: the hash of its content, its name on the device, and its stamp when it was saved. */
  readonly hash?: string;
  readonly name?: string;
  readonly stamp?: string;
}

export class AttachedFiles {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add({ conversation, path, kind, hash, name, stamp }: AttachedFile): void {
    const sql = 'INSERT OR IGNORE INTO attachments VALUES (?, ?, ?, ?, ?, ?)';
    this.#db.run(sql, conversation, path, kind, hash ?? null, name ?? null, stamp ?? null);
  }

  has(conversation: string, path: string): boolean {
    return !!this.#db.get('SELECT 1 FROM attachments WHERE conversation = ? AND path = ?', conversation, path);
  }

  withHash(hash: string): AttachedFile[] {
    return this.#db.all('SELECT * FROM attachments WHERE hash = ?', hash);
  }

  /** Stops the file from being reused as a copy of the content that it was uploaded with. */
  clearHash({ conversation, path }: AttachedFile): void {
    this.#db.run('UPDATE attachments SET hash = NULL WHERE conversation = ? AND path = ?', conversation, path);
  }

  /** Lists the paths that extend the workspace. An attached folder does for both purposes, a file only for reading. */
  addedRoots(conversation: string, purpose: 'read' | 'write'): string[] {
    const sql = "SELECT path FROM attachments WHERE conversation = ? AND kind IN ('folder', ?)";
    const rows = this.#db.all<{ path: string }>(sql, conversation, purpose === 'read' ? 'file' : 'folder');
    return rows.map(({ path }) => path);
  }
}
