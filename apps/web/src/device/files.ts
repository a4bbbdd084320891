// The files that a page is handed. They have no paths, so each is stored as it comes and known by an id.
import { type DeviceFiles, type DeviceStore, mentions, type Picked } from '@belay/client';
import { type Captured, MAX_FILE_BYTES } from '@belay/conversation';
import { fileRefusals } from '@belay/wire';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { Copies } from './copies.ts';
import type { Database } from './database.ts';

/** A younger file may be one that another tab is still putting in its tray. */
const STRAY_MS = 60 * 60 * 1000;

export class BrowserFiles implements DeviceFiles {
  readonly #copies: Copies;
  readonly #shelf: DeviceStore;

  constructor(db: Database, shelf: DeviceStore) {
    this.#copies = new Copies(db);
    this.#shelf = shelf;
  }

  async take(files: readonly File[]): Promise<Picked[]> {
    const picked: Picked[] = [];
    for (const file of files) {
      const { name, size } = file;
      if (size > MAX_FILE_BYTES) throw fileRefusals.tooLarge(name);
      picked.push({ source: await this.#copies.add(file), name, size });
    }
    return picked;
  }

  choose(from: 'files' | 'camera' = 'files'): Promise<Picked[]> {
    const input = Object.assign(document.createElement('input'), { type: 'file', multiple: true, hidden: true });
    if (from === 'camera') Object.assign(input, { accept: 'image/*', capture: 'environment' });
    const chosen = new Promise((resolve) => Object.assign(input, { onchange: resolve, oncancel: resolve }));
    // Safari forgets an input that is not in the document while its picker is up.
    document.body.append(input);
    input.click();
    return chosen.then(() => {
      input.remove();
      return this.take([...(input.files ?? [])]);
    });
  }

  pick(): Picked[] {
    return [];
  }

  recognise(): undefined {}

  async complete(): Promise<[]> {
    return [];
  }

  /** A page is given the clipboard's files by the paste itself. */
  clipboardImage(): Promise<Picked> {
    return Promise.reject(fileRefusals.noImage());
  }

  /** WebCrypto can hash only a whole buffer, which a large file must never become. */
  async capture({ source, name }: Picked): Promise<Captured> {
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
    return this.#copies.read(copy, offset);
  }

  /** The tray and the outbox share one copy, so it stays while either has it. What fails here is swept later. */
  release(copy: string): void {
    mentions(this.#shelf, copy)
      .then((needed) => (needed ? undefined : this.#copies.remove(copy)))
      .catch(() => {});
  }

  /** Releases the files that have been kept for at least this long. */
  async sweep(ms: number = STRAY_MS): Promise<void> {
    for (const copy of await this.#copies.olderThan(ms)) this.release(copy);
  }
}
