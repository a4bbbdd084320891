// Keeps a conversation's review comments saved on this device and in step with the engine, as drafts are (C7).
import { hashOf, newId, type Span, toBytes } from '@belay/conversation';
import {
  Alarm,
  type Connection,
  type EngineMessage,
  engineMessages,
  final,
  MAX_COMMENT_LENGTH,
  messageOf,
  Refusal,
  type Request,
  type ReviewComment,
  type Stream,
  supersedes,
  untilNextBeat,
} from '@belay/wire';
import type { StoreChange } from '../device/device-store.ts';
import { encodeRecord } from '../device/replica-keys.ts';
import type { Session } from '../session/session.ts';
import { commentKey, formatComments, readComments, sortComments } from './comment-records.ts';

export type Anchor = Pick<ReviewComment, 'path' | 'side' | 'line' | 'quote'>;

interface CommentsListener {
  changed(): void;
  trouble(sentence: string): void;
}

const PUSH_MS = 300;
const RETRY_MS = 2_000;

export class Comments {
  readonly #session: Session;
  readonly #listener: CommentsListener;
  readonly #known = new Map<string, ReviewComment>();
  /** The ids of the comments that this window began. */
  readonly #own = new Set<string>();
  readonly #keys = new Set<string>();
  readonly #unsaved = new Set<string>();
  readonly #unpushed = new Set<string>();
  readonly #pushTimer: Alarm;
  readonly #retryTimer: Alarm;
  #link: { readonly connection: Connection; readonly stream: Stream<Request | EngineMessage<'comment'>> } | undefined;
  #all: readonly ReviewComment[] | undefined;
  #isSending = false;
  #isClosed = false;

  constructor(session: Session, listener: CommentsListener) {
    this.#session = session;
    this.#listener = listener;
    this.#pushTimer = new Alarm(session.context.clock, () => this.#push());
    this.#retryTimer = new Alarm(session.context.clock, () => {
      void this.#save();
      this.connect();
    });
    session.subscribe({ handingOver: () => this.#push() });
  }

  get all(): readonly ReviewComment[] {
    this.#all ??= sortComments(this.#known.values());
    return this.#all;
  }

  /** Reads what this device's windows have stored. */
  async load(): Promise<void> {
    const { comments, keys } = await readComments(this.#session.replica);
    for (const key of keys) this.#keys.add(key);
    for (const comment of comments) if (this.#merge(comment)) this.#unpushed.add(comment.id);
    this.#push();
    this.connect();
  }

  /** Call whenever the connection may have changed. */
  connect(): void {
    const { connection } = this.#session;
    if (connection && connection !== this.#link?.connection && !this.#isClosed) void this.#follow(connection);
  }

  /** Saves the text as a new comment, or in place of `previous`. Returns what to pass as `previous` next time. */
  write(anchor: Anchor, text: string, previous?: ReviewComment): ReviewComment {
    if (text.length > MAX_COMMENT_LENGTH) {
      const limit = MAX_COMMENT_LENGTH.toLocaleString('en');
      throw final('too-long', `A comment can have ${limit} characters, so this text is not saved: shorten it.`);
    }
    const isOwn = previous !== undefined && this.#own.has(previous.id);
    if (previous && !isOwn) this.remove(previous);
    const { path, side, line, quote } = anchor;
    const [id, revision] = isOwn ? [previous.id, previous.revision + 1] : [newId(), 0];
    const at = previous?.at ?? this.#session.context.clock.now();
    const comment = { id, revision, at, path, side, line, quote, text: text.toWellFormed() };
    this.#own.add(id);
    this.#edited(comment);
    return comment;
  }

  remove(comment: ReviewComment): void {
    this.#edited(toDeleted(comment));
  }

  /** Sends every comment as one message. They are deleted in the transaction that stores it. */
  async send(): Promise<void> {
    const { all } = this;
    if (all.length === 0 || this.#isSending) return;
    this.#isSending = true;
    try {
      const deleted = all.map(toDeleted);
      const message = { text: formatComments(all), source: all.map(toSpan) };
      await this.#session.send(message, () => deleted.map((comment) => this.#record(comment)));
      for (const comment of deleted) this.#edited(comment);
      this.#push();
    } finally {
      this.#isSending = false;
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#push();
    this.#link?.stream.end();
    await this.#save();
    this.#retryTimer.clear();
  }

  #merge(comment: ReviewComment): boolean {
    if (!supersedes(comment, this.#known.get(comment.id))) return false;
    this.#known.set(comment.id, comment);
    this.#all = undefined;
    this.#listener.changed();
    return true;
  }

  #edited(comment: ReviewComment): void {
    if (!this.#merge(comment)) return;
    this.#unsaved.add(comment.id);
    this.#unpushed.add(comment.id);
    const { clock, engine } = this.#session.context;
    this.#pushTimer.ensure(engine.isRelayed ? untilNextBeat(clock) : PUSH_MS);
    void this.#save();
  }

  #record(comment: ReviewComment): StoreChange {
    return [commentKey(this.#session.replica, comment), encodeRecord(comment)];
  }

  #listKeys(id: string): string[] {
    return [...this.#keys].filter((key) => key.startsWith(`${this.#session.replica.comments}${id}/`));
  }

  /** Never rejects. A failed write is retried. */
  async #save(): Promise<void> {
    const saving = [...this.#unsaved];
    if (saving.length === 0) return;
    this.#unsaved.clear();
    const records = saving.flatMap((id) => this.#known.get(id) ?? []).map((comment) => this.#record(comment));
    const old = saving.flatMap((id) => this.#listKeys(id)).filter((key) => !records.some(([kept]) => kept === key));
    for (const [key] of records) this.#keys.add(key);
    try {
      await this.#session.replica.store.write([...old.map((key): StoreChange => [key]), ...records], 'lazy');
      for (const key of old) this.#keys.delete(key);
    } catch (error) {
      for (const id of saving) this.#unsaved.add(id);
      this.#retryTimer.ensure(RETRY_MS);
      this.#listener.trouble(messageOf(error));
    }
  }

  #push(): void {
    this.#pushTimer.clear();
    const stream = this.#link?.stream;
    if (!stream?.open) return;
    for (const comment of [...this.#unpushed].flatMap((id) => this.#known.get(id) ?? []))
      stream.send({ type: 'comment', comment }, { isPadded: this.#session.context.engine.isRelayed });
    this.#unpushed.clear();
  }

  async #follow(connection: Connection): Promise<void> {
    const { conversation } = this.#session.replica.about;
    const stream = connection.open<Request | EngineMessage<'comment'>>({ type: 'comments', conversation });
    stream.expectInteractive();
    this.#link = { connection, stream };
    for (const id of this.#known.keys()) if (this.#listKeys(id).length > 0) this.#unpushed.add(id);
    this.#push();
    try {
      for await (const message of stream.read(engineMessages)) if (message.type === 'comment') this.#receive(message);
    } catch (error) {
      // The comments are safe on this device, and can still be sent through an engine that does not keep them.
      if ((error instanceof Refusal && error.final) || this.#link.stream !== stream || this.#isClosed) return;
      this.#link = undefined;
      this.#retryTimer.ensure(RETRY_MS);
    }
  }

  #receive({ comment }: EngineMessage<'comment'>): void {
    const isNew = this.#merge(comment);
    if (comment.text !== '') {
      if (isNew) this.#unsaved.add(comment.id);
      void this.#save();
    } else if (!supersedes(this.#known.get(comment.id) ?? comment, comment)) {
      // The engine has the deletion, so this device need not keep it. If the write fails, a later window tries again.
      const keys = this.#listKeys(comment.id);
      for (const key of keys) this.#keys.delete(key);
      const removals = keys.map((key): StoreChange => [key]);
      if (keys.length > 0) this.#session.replica.store.write(removals, 'lazy').catch(() => {});
    }
  }
}

const toDeleted = (comment: ReviewComment): ReviewComment => ({ ...comment, path: '', quote: '', text: '' });

/** Names a revision as a message names a draft's text, so that the engine notices if two devices both send it. */
const toSpan = ({ id, revision }: ReviewComment): Span => [
  Number.parseInt(hashOf(toBytes(id)).slice(0, 12), 16),
  revision,
  1,
];
