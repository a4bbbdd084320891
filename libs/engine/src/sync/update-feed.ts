// Supplies the updates of a Yjs document to windows. A window that keeps up gets each update as it is. One that has
// fallen behind gets a single diff later, so nothing is buffered for it.
import * as Y from 'yjs';

/** A Yjs state vector. Every change, even a deletion, makes a new object, so versions compare by identity. */
export type Version = Uint8Array;

export class UpdateFeed {
  readonly doc: Y.Doc;
  #version: Version;
  /** The latest diff, cached for other windows that are at the same version. */
  #last: { readonly from: Version | undefined; readonly update: Uint8Array } | undefined;

  constructor(doc: Y.Doc) {
    this.doc = doc;
    this.#version = Y.encodeStateVector(doc);
  }

  get version(): Version {
    return this.#version;
  }

  /** Call this after each update to the document. */
  advance(update: Uint8Array): void {
    this.#last = { from: this.#version, update };
    this.#version = Y.encodeStateVector(this.doc);
  }

  /** Returns the diff from `version`, or the whole document if there is no version. */
  since(version: Version | undefined): Uint8Array {
    if (!this.#last || this.#last.from !== version) {
      this.#last = { from: version, update: Y.encodeStateAsUpdate(this.doc, version) };
    }
    return this.#last.update;
  }
}
