// Cuts a conversation into parts. A fork's ancestors are folded into it, so that it stands alone at the target.
import { open } from 'node:fs/promises';
import { LivePage, toBytes, toText } from '@belay/conversation';
import { RunningHash } from '@belay/home';
import { type MovePart, refusals, type Summary } from '@belay/wire';
import type { Store } from '../store/store.ts';
import { listAttachments, listFiles } from './list-attachments.ts';
import { hashBytes, type MovedAttachment, type MovedState } from './part-formats.ts';

/** Small enough that its text is no large object to V8, which would free it late. */
const HISTORY_PART_LENGTH = 32 * 1024;
const COMMENTS_PER_PART = 100;

export type OutgoingPart = { readonly part: MovePart } & (
  | { readonly data: Uint8Array }
  | { readonly read: () => Uint8Array }
  | { readonly path: string }
);

export class PartLister {
  readonly #store: Store;
  readonly #summary: Summary;
  readonly #home: string;
  /** So that the pause need not wait for a file to be hashed again. */
  readonly #hashes = new Map<string, { readonly stamp: string; readonly hash: string }>();

  constructor(store: Store, summary: Summary, home: string) {
    this.#store = store;
    this.#summary = summary;
    this.#home = home;
  }

  /** Unless the list `isFinal`, the conversation may be running, and only what will hardly change is listed. */
  async *list(isFinal: boolean): AsyncGenerator<OutgoingPart> {
    const store = this.#store;
    const attachments = listAttachments(store, this.#summary, this.#home);
    for (const id of [this.#summary.id, ...store.movedRows.listChildren(this.#summary.id)]) {
      const summary = store.getByPrefix(id);
      const page = LivePage.load(store.conversation(summary).updates());
      if (isFinal) yield toJsonPart('state', id, toState(summary, page, summary.parent ? [] : attachments));
      yield* this.#listBlobs(summary, page.header.number);
      yield* this.#listHistory(id);
      if (isFinal) yield* this.#listRows(summary);
    }
    for (const attachment of attachments)
      for (const { path, name } of listFiles(attachment)) yield await this.describeFile('file', path, name);
  }

  async describeFile(kind: 'file' | 'commits' | 'pack', path: string, name?: string): Promise<OutgoingPart> {
    const file = await open(path);
    try {
      const { size, mtimeMs, mode } = await file.stat();
      const stamp = `${size} ${mtimeMs}`;
      const known = this.#hashes.get(path);
      const { hash } = known?.stamp === stamp ? known : await RunningHash.of(file);
      this.#hashes.set(path, { stamp, hash });
      return { part: { kind, conversation: this.#summary.id, hash, size, name, mode: mode & 0o777 }, path };
    } finally {
      await file.close();
    }
  }

  /** The pages come in order. A rewind leaves pages in its ancestors that it has replaced or does not reach. */
  *#listBlobs(summary: Summary, pageCount: number): Generator<OutgoingPart> {
    const conversation = this.#store.conversation(summary);
    const toPart = (kind: 'page' | 'text', { hash, size }: Pick<MovePart, 'hash' | 'size'>): OutgoingPart => ({
      part: { kind, conversation: summary.id, hash, size },
      read: () => {
        const data = conversation.blob(hash);
        if (!data) throw refusals.noBlob();
        return data;
      },
    });
    const pages: OutgoingPart[] = [];
    for (const rows of this.#store.lineage.ancestry(summary.id)) {
      for (const blob of this.#store.movedRows.blobs(rows)) {
        if (blob.page === null) yield toPart('text', blob);
        else if (blob.page < pageCount) pages[blob.page] ??= toPart('page', blob);
      }
    }
    yield* pages;
  }

  /** The cuts depend only on what comes before them, so a longer history has the same parts but for its last. */
  *#listHistory(id: string): Generator<OutgoingPart> {
    let [items, length]: [string[], number] = [[], 0];
    const cut = (): OutgoingPart => toPart('history', id, toBytes(`[${items.join(',')}]`));
    for (const rows of this.#store.lineage.ancestry(id).toReversed()) {
      for (const item of this.#store.movedRows.history(rows)) {
        items.push(item);
        length += item.length;
        if (length < HISTORY_PART_LENGTH) continue;
        yield cut();
        [items, length] = [[], 0];
      }
    }
    if (items.length > 0) yield cut();
  }

  *#listRows(summary: Summary): Generator<OutgoingPart> {
    const { id } = summary;
    const { movedRows, comments } = this.#store;
    for (const rows of movedRows.requests(id)) yield toJsonPart('requests', id, rows);
    for (const rows of movedRows.spans(id)) yield toJsonPart('spans', id, rows);
    for (const rest = comments.list(id); rest.length > 0; )
      yield toJsonPart('comments', id, rest.splice(0, COMMENTS_PER_PART));
    const conversation = this.#store.conversation(summary);
    for (const name of movedRows.listDrafts(id)) {
      const draft = conversation.draft(name);
      if (draft) yield toPart('draft', id, draft.data, name);
    }
  }
}

function toState(summary: Summary, page: LivePage, attachments: MovedAttachment[]): MovedState {
  const { workspace, title, doing, updated, messages } = summary;
  return { workspace, title, doing, updated, messages, page: toText(page.seal()), status: page.status, attachments };
}

const toPart = (kind: MovePart['kind'], conversation: string, data: Uint8Array, name?: string): OutgoingPart => ({
  part: { kind, conversation, hash: hashBytes(data), size: data.length, name },
  data,
});

export const toJsonPart = (kind: MovePart['kind'], conversation: string, value: unknown): OutgoingPart =>
  toPart(kind, conversation, toBytes(JSON.stringify(value)));
