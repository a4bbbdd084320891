// The copies of attached files, in IndexedDB.
import { newId } from '@belay/conversation';
import { pageRefusals } from '../refusals.ts';
import { type Database, throwStorageError } from './database.ts';

const STORED_BYTES = 4 * 1024 * 1024;
const READ_BYTES = 256 * 1024;

/** Each copy is a row under its id. If that row has no Blob, the copy's pieces are rows under `id/offset`. */
export class FileCopies {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Resolves with the copy's id. */
  async add(file: File): Promise<string> {
    const [id, at] = [newId(), Date.now()];
    // A dropped folder looks like a file until it is read.
    await bytesOf(file, 0, 1);
    // A private tab in Safari cannot store a Blob. Pieces work everywhere, but take several times as long.
    await this.#db.put('files', { blob: file, at }, id).catch(() => this.#addPieces(file, id, at));
    return id;
  }

  async *read(id: string, offset: number): AsyncGenerator<Uint8Array> {
    const copy = await this.#db.get('files', id);
    if (!copy || 'bytes' in copy) throw new Error('the copy is gone');
    const size = 'blob' in copy ? copy.blob.size : copy.size;
    for (let start = offset - (offset % STORED_BYTES); start < size; start += STORED_BYTES) {
      const bytes = await ('blob' in copy
        ? copy.blob.slice(start, start + STORED_BYTES).arrayBuffer()
        : this.#piece(id, start));
      for (let from = Math.max(0, offset - start); from < bytes.byteLength; from += READ_BYTES) {
        yield new Uint8Array(bytes.slice(from, from + READ_BYTES));
      }
    }
  }

  remove(id: string): Promise<void> {
    return this.#db.delete('files', IDBKeyRange.bound(id, `${id}/\uffff`));
  }

  /** The ids of the copies that are at least `ms` old, and of pieces whose copy is missing. */
  async olderThan(ms: number): Promise<string[]> {
    const ids = [...new Set((await this.#db.getAllKeys('files')).map((key) => key.replace(/\/.*/, '')))];
    const copies = await Promise.all(ids.map((id) => this.#db.get('files', id)));
    return ids.filter((_, index) => Date.now() - (copies[index]?.at ?? 0) >= ms);
  }

  async #addPieces(file: File, id: string, at: number): Promise<void> {
    try {
      await this.#db.put('files', { size: file.size, at }, id).catch(throwStorageError);
      for (let start = 0; start < file.size; start += STORED_BYTES) {
        const bytes = await bytesOf(file, start, STORED_BYTES);
        await this.#db.put('files', { bytes, at }, `${id}/${start}`).catch(throwStorageError);
      }
    } catch (error) {
      await this.remove(id).catch(() => {});
      throw error;
    }
  }

  async #piece(id: string, start: number): Promise<ArrayBuffer> {
    const piece = await this.#db.get('files', `${id}/${start}`);
    if (!piece || !('bytes' in piece)) throw new Error('the copy is gone');
    return piece.bytes;
  }
}

function bytesOf(file: File, start: number, length: number): Promise<ArrayBuffer> {
  const part = file.size > 0 ? file.slice(start, start + length) : file;
  return part.arrayBuffer().catch(() => Promise.reject(pageRefusals.unreadable(file.name)));
}
