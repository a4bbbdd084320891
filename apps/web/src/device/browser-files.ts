// The files that a user hands to the page. They have no paths, so each is stored at once and referred to by an id.
import { type DeviceFiles, type DeviceStore, isCopyReferenced, type PickedFile } from '@belay/client';
import { type Captured, MAX_FILE_BYTES } from '@belay/conversation';
import { fileRefusals } from '@belay/wire';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import type { Database } from './database.ts';
import { FileCopies } from './file-copies.ts';

/** A newer file is not swept, because another tab may still be adding it to its tray. */
const ORPHAN_AGE_MS = 60 * 60 * 1000;

export class BrowserFiles implements DeviceFiles {
  readonly #fileCopies: FileCopies;
  readonly #store: DeviceStore;

  constructor(db: Database, store: DeviceStore) {
    this.#fileCopies = new FileCopies(db);
    this.#store = store;
  }

  async store(files: readonly File[]): Promise<PickedFile[]> {
    const picked: PickedFile[] = [];
    for (const file of files) {
      const { name, size } = file;
      if (size > MAX_FILE_BYTES) throw fileRefusals.tooLarge(name);
      picked.push({ source: await this.#fileCopies.add(file), name, size });
    }
    return picked;
  }

  choose(from: 'files' | 'camera' = 'files'): Promise<PickedFile[]> {
    const input = Object.assign(document.createElement('input'), { type: 'file', multiple: true, hidden: true });
    if (from === 'camera') Object.assign(input, { accept: 'image/*', capture: 'environment' });
    const chosen = new Promise((resolve) => Object.assign(input, { onchange: resolve, oncancel: resolve }));
    // Safari drops an input's events if the input is not in the document while its picker is open.
    document.body.append(input);
    input.click();
    return chosen.then(() => {
      input.remove();
      return this.store([...(input.files ?? [])]);
    });
  }

  pick(): PickedFile[] {
    return [];
  }

  recognise(): undefined {}

  async complete(): Promise<[]> {
    return [];
  }

  /** A page receives the clipboard's files through the paste event instead. */
  clipboardImage(): Promise<PickedFile> {
    return Promise.reject(fileRefusals.noImage());
  }

  /** Hashes in pieces, because WebCrypto can only hash a whole buffer and a large file must not be held in memory. */
  async capture({ source, name }: PickedFile): Promise<Captured> {
    const hash = sha256.create();
    let size = 0;
    try {
      for await (const piece of this.read(source, 0)) {
        hash.update(piece);
        size += piece.length;
      }
    } catch {
      throw fileRefusals.copyLost(name);
    }
    return { name, size, hash: bytesToHex(hash.digest()), copy: source };
  }

  read(copy: string, offset: number): AsyncGenerator<Uint8Array> {
    return this.#fileCopies.read(copy, offset);
  }

  /** The tray and the outbox share one copy, so it stays while either refers to it. A failure is left to `sweep`. */
  release(copy: string): void {
    isCopyReferenced(this.#store, copy)
      .then((needed) => (needed ? undefined : this.#fileCopies.remove(copy)))
      .catch(() => {});
  }

  /** Releases the copies that are at least `ms` old. */
  async sweep(ms: number = ORPHAN_AGE_MS): Promise<void> {
    for (const copy of await this.#fileCopies.olderThan(ms)) this.release(copy);
  }
}
