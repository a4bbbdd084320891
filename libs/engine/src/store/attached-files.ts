// What has been attached to conversations: copies that came from a device, and files and folders that were named.
import type { Database } from '@belay/home';

export interface AttachedFile {
  readonly conversation: string;
  readonly path: string;
  readonly kind: 'copy' | 'file' | 'folder';
  /** For a copy: what it held, what the device called it, and its size and time when it landed. */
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

  /** It is no longer offered as a copy of those bytes. */
  distrust({ conversation, path }: AttachedFile): void {
    this.#db.run('UPDATE attachments SET hash = NULL WHERE conversation = ? AND path = ?', conversation, path);
  }

  /** A named folder counts as workspace. A named file does for reading only. */
  added(conversation: string, purpose: 'read' | 'write'): string[] {
    const sql = "SELECT path FROM attachments WHERE conversation = ? AND kind IN ('folder', ?)";
    const rows = this.#db.all<{ path: string }>(sql, conversation, purpose === 'read' ? 'file' : 'folder');
    return rows.map(({ path }) => path);
  }
}
