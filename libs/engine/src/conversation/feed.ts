// A Yjs document as windows follow it. One that keeps up gets each update as it is, and one that fell behind gets
// a single difference later, so nothing is ever buffered for it.
import * as Y from 'yjs';

/** A state vector. Each change makes a new object, even one that only deletes, so versions compare by identity. */
export type Version = Uint8Array;

export class Feed {
  readonly doc: Y.Doc;
  #version: Version;
  /** The latest difference, which windows that are equally far behind share. */
  #last: { readonly from: Version | undefined; readonly update: Uint8Array } | undefined;

  constructor(doc: Y.Doc) {
    this.doc = doc;
    this.#version = Y.encodeStateVector(doc);
  }

  get version(): Version {
    return this.#version;
  }

  /** The document has just had this update. */
  advance(update: Uint8Array): void {
    this.#last = { from: this.#version, update };
    this.#version = Y.encodeStateVector(this.doc);
  }

  /** With no version, the whole document. */
  since(version: Version | undefined): Uint8Array {
    if (!this.#last || this.#last.from !== version) {
      this.#last = { from: version, update: Y.encodeStateAsUpdate(this.doc, version) };
    }
    return this.#last.update;
  }
}
