// A draft of a message. Each is a separate Yjs document, so it still merges after the controls have been replaced.
import * as Y from 'yjs';
import type { Span } from './controls/requests.ts';
import { splitsPair } from './transcript/clip.ts';
import { applyWhole, capture } from './yjs-updates.ts';

/** No message can be longer. A longer draft stays on its device and is not synced. */
const MAX_DRAFT_LENGTH = 1024 * 1024;
/** Each edit away from the last one leaves a piece or two in the document, even after its text has been deleted. */
const MAX_PIECES = 25_000;

export class Draft {
  readonly id: string;
  readonly doc: Y.Doc = new Y.Doc();
  readonly #text: Y.Text = this.doc.getText('text');

  constructor(id: string) {
    this.id = id;
  }

  get text(): string {
    return this.#text.toString();
  }

  get length(): number {
    return this.#text.length;
  }

  get empty(): boolean {
    return this.#text.length === 0;
  }

  /** Whether the draft is within `times` the limits for syncing it. */
  fits(times = 1): boolean {
    const pieces = [...this.doc.store.clients.values()].reduce((sum, { length }) => sum + length, 0);
    return this.length <= times * MAX_DRAFT_LENGTH && pieces <= times * MAX_PIECES;
  }

  /** Replaces only the part that differs, so that concurrent edits to the rest still merge. */
  setText(typed: string): void {
    const before = this.text;
    const after = typed.toWellFormed();
    const shortest = Math.min(before.length, after.length);
    let start = 0;
    while (start < shortest && before[start] === after[start]) start++;
    if (splitsPair(before, start)) start--;
    let end = 0;
    while (end < shortest - start && before.at(-1 - end) === after.at(-1 - end)) end++;
    if (splitsPair(before, before.length - end)) end--;
    this.doc.transact(() => {
      this.#text.delete(start, before.length - start - end);
      this.#text.insert(start, after.slice(start, after.length - end));
    });
  }

  /** Deletes the current text and returns the ids of its characters. Text that another window adds meanwhile stays. */
  clear(): Span[] {
    return this.doc.transact((transaction) => {
      this.#text.delete(0, this.#text.length);
      return [...transaction.deleteSet.clients].flatMap(([client, runs]) =>
        runs.map(({ clock, len }): Span => [client, clock, len]),
      );
    });
  }

  /** Applies an update, and returns the part of it that was new, if any. */
  merge(update: Uint8Array): Uint8Array | undefined {
    if (!Y.decodeUpdate(update).structs.every(isPlainText)) throw new Error('a draft that is not plain text');
    return capture(this.doc, () => applyWhole(this.doc, update));
  }

  /** Encodes the whole draft, or only what a replica with this state vector lacks. */
  encode(vector?: Uint8Array): Uint8Array {
    return Y.encodeStateAsUpdate(this.doc, vector);
  }
}

/** Any other Yjs content would count towards the length without being in the text, and no edit could remove it. */
function isPlainText(struct: Y.AbstractStruct): boolean {
  if (!(struct instanceof Y.Item)) return false;
  const { content, parent, parentSub } = struct;
  const isText = content instanceof Y.ContentString || content instanceof Y.ContentDeleted;
  return isText && parentSub === null && (parent === null || (parent as unknown) === 'text');
}
