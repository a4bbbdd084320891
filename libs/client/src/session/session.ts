// One open conversation, with no screen and no draft: send, answer, stop and subscribe. Every surface is built on this.
import {
  type Choice,
  type ControlRequest,
  fitsMessage,
  hashOf,
  isWorking,
  newId,
  type Status,
  taskSchema,
  type Values,
} from '@belay/conversation';
import {
  Alarm,
  type Connection,
  commandRefusals,
  type EngineMessage,
  engineMessages,
  messageOf,
  type Opening,
  Refusal,
  refusals,
  type ShareSummary,
  type Stream,
  type WindowMessage,
} from '@belay/wire';
import { bytesToHex } from '@noble/hashes/utils.js';
import { type SelectedFile, withFileCopies } from '../attachments/selected-files.ts';
import type { StoreChange } from '../device/device-store.ts';
import type { Replica } from '../device/replica-keys.ts';
import { forwardRequests } from '../follow/forward-input.ts';
import { BlobCache } from './blob-cache.ts';
import { type Ack, Outbox, type Unsent } from './outbox.ts';
import type { SessionContext } from './session-context.ts';
import type { SessionListener } from './session-listener.ts';
import { TranscriptReader } from './transcript-reader.ts';
import { WindowControls } from './window-controls.ts';

/** How often the live page is saved while a turn streams. At other times it is saved at once. */
const SAVE_PAGE_MS = 2_000;

/** A request before it has an id. */
export type NewRequest = { [Kind in ControlRequest['kind']]: Omit<ControlRequest<Kind>, 'id'> }[ControlRequest['kind']];

export interface NewMessage extends Omit<ControlRequest<'message'>, 'id' | 'kind' | 'files'> {
  readonly id?: string;
  readonly files?: readonly SelectedFile[];
}

/** Throws a refusal if the message is too long to send. */
export function checkMessage({ text, task }: Pick<NewMessage, 'text' | 'task'>): void {
  if (task && !taskSchema.safeParse(task).success) throw commandRefusals.tooLong();
  if (!fitsMessage(text)) throw refusals.messageTooLong();
}

export class Session {
  readonly replica: Replica;
  readonly context: SessionContext;
  readonly blobs: BlobCache;
  readonly transcript: TranscriptReader;
  readonly controls: WindowControls;
  readonly outbox: Outbox;
  /** The conversation's guests and open invitations, as the engine last reported them. */
  shares: readonly ShareSummary[] = [];
  /** For a guest, when its share expires, on the engine's clock. */
  expires: number | undefined;
  readonly #listeners = new Set<SessionListener>();
  readonly #savePageTimer: Alarm;
  #stream: Stream<WindowMessage> | undefined;
  #everJoined = false;
  #existsOnEngine = false;
  #seenTurn: number | undefined;

  constructor(replica: Replica, context: SessionContext) {
    const { windowId, engine, clock, needsEveryEntry = false } = context;
    const changed = (): void => this.#emit('changed');
    this.replica = replica;
    this.context = context;
    this.#savePageTimer = new Alarm(clock, () => void this.#savePage());
    this.blobs = new BlobCache(replica, () => engine.greeting?.connection);
    this.controls = new WindowControls(windowId);
    this.transcript = new TranscriptReader(this.blobs, {
      needsEveryEntry,
      reset: (entries, older) => this.#emit('reset', entries, older),
      entry: (entry) => this.#emit('entry', entry),
      changed,
    });
    this.outbox = new Outbox(replica, context, {
      connection: () => this.connection,
      collect: () => this.#collectRequests(),
      deliver: (requests) => this.controls.request(requests),
      rejected: (item, ack) => this.#rejected(item, ack),
      trouble: (sentence, request) => this.#emit('trouble', sentence, request),
      changed,
    });
  }

  /** The conversation's state as the engine last reported it: its turn, queue, questions and so on. */
  get status(): Status {
    return this.transcript.status;
  }

  /** The requests that the engine has not yet acknowledged. */
  get unsent(): ControlRequest[] {
    return this.outbox.requests;
  }

  /** The connection to the engine, while the session has joined the conversation on it. */
  get connection(): Connection | undefined {
    return this.controls.joined ? this.context.engine.greeting?.connection : undefined;
  }

  /** Whether the engine owes this session something, in which case silence means that the connection is dead. */
  get expectsReply(): boolean {
    const isOpen = this.context.isGuest ? this.#stream !== undefined : this.controls.joined;
    return !isOpen || isWorking(this.status) || this.outbox.busy || this.blobs.busy;
  }

  /** The request that opens exactly this conversation. */
  get opening(): Opening {
    const { conversation, workspace, worktree } = this.replica.about;
    const { vector } = this.transcript;
    const mode = this.#existsOnEngine ? 'existing' : 'new';
    return { mode, conversation, dir: workspace, worktree, vector: vector && bytesToHex(vector) };
  }

  /** Returns a function that unsubscribes. */
  subscribe(listener: SessionListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /**
   * Copies the message's files, and resolves once the message is in the outbox, from where it is delivered exactly once
   * (C5). The changes that `alongside` returns are stored in the same transaction.
   */
  async send(message: NewMessage, alongside?: () => StoreChange[]): Promise<ControlRequest<'message'>> {
    const { id = newId(), files = [], ...fields } = message;
    checkMessage(message);
    const notices: string[] = [];
    const notify = (sentence: string): void => void notices.push(sentence);
    return withFileCopies(files, this.context.files, notify, async (attached) => {
      const request = { id, kind: 'message' as const, ...fields, files: attached.length > 0 ? attached : undefined };
      await this.outbox.put(request, alongside?.());
      if (notices.length > 0) this.#emit('trouble', notices.join(' '));
      return request;
    });
  }

  /** The request names the question's time too, since an engine that is restored from a backup can reuse its id. */
  answer(question: number, choice: Choice, values?: Values): Promise<void> {
    const since = this.status.questions.find(({ id }) => id === question)?.at;
    return this.request({ kind: 'answer', question, choice, values, since });
  }

  /** Stops the running turn, if there is one. */
  async stop(): Promise<void> {
    const { turn } = this.status;
    if (!turn || this.unsent.some((request) => request.kind === 'stop' && request.turn === turn.id)) return;
    await this.request({ kind: 'stop', turn: turn.id, since: turn.at });
  }

  /** Tells the engine that a user has seen how the last turn ended. */
  markSeen(): void {
    const { lastTurn } = this.status;
    if (!lastTurn?.isUnseen || lastTurn.id === this.#seenTurn) return;
    if (this.sendIfJoined({ type: 'seen', turn: lastTurn.id })) this.#seenTurn = lastTurn.id;
  }

  /** Makes any other request, such as a rename or a withdrawal. Resolves once the request is in the outbox. */
  request(request: NewRequest, alongside?: readonly StoreChange[]): Promise<void> {
    return this.outbox.put({ id: newId(), ...request }, alongside);
  }

  /** Sends a message that bypasses the outbox, such as a draft's update. Returns false if the session is offline. */
  sendIfJoined(message: WindowMessage): boolean {
    const isPadded = message.type === 'draft' && this.context.engine.isRelayed;
    if (this.controls.joined) this.#stream?.send(message, { isPadded });
    return this.controls.joined;
  }

  /** Sends what has been typed without waiting for the beat, because the user may go on in another window. */
  handOver(): void {
    this.#emit('handingOver');
  }

  /** Reads the replica. Skip the cached page when the engine is about to send a whole page anyway. */
  async load({ cachedPage }: { readonly cachedPage: boolean }): Promise<void> {
    const snapshot = cachedPage ? await this.replica.store.get(this.replica.livePage) : undefined;
    this.#existsOnEngine = snapshot !== undefined;
    if (snapshot) this.transcript.replace(snapshot);
    await Promise.all([this.outbox.resendAll(), this.transcript.loaded()]);
  }

  /** Reads a stream on which the engine has sent `opened`, until it ends or is replaced. Throws if the stream fails. */
  async follow(stream: Stream<WindowMessage>): Promise<void> {
    this.#stream = stream;
    if (!this.context.isGuest) stream.expectInteractive();
    this.#existsOnEngine = true;
    this.#seenTurn = undefined;
    this.shares = [];
    this.controls.leave();
    this.transcript.reconnected();
    this.outbox.uploads.reconnected();
    this.#emit('streamOpened');
    try {
      for await (const message of stream.read(engineMessages)) {
        if (this.#stream !== stream) return;
        this.#receive(message);
      }
    } catch (error) {
      throw error instanceof Refusal ? error : refusals.garbled(messageOf(error));
    } finally {
      if (this.#stream === stream) this.#leave();
    }
  }

  async close(): Promise<void> {
    await this.outbox.close();
    this.#stream?.end();
    this.#leave();
    if (this.#savePageTimer.pending) await this.#savePage();
  }

  async #collectRequests(): Promise<boolean> {
    const { arrived, moved } = this.status;
    if (!this.connection || !arrived || moved) return false;
    return forwardRequests(this.replica, this.context, this.context.engine.greeting?.welcome.pairing);
  }

  #receive(message: EngineMessage): void {
    switch (message.type) {
      case 'sealed':
        this.blobs.cache(hashOf(message.data), message.data);
        break;
      case 'page':
      case 'live': {
        const wasMoved = this.status.moved !== undefined;
        if (message.type === 'page') this.transcript.replace(message.data);
        else this.transcript.update(message.data);
        if (isWorking(this.status)) this.#savePageTimer.ensure(SAVE_PAGE_MS);
        else this.#savePageTimer.set(0);
        if (wasMoved && !this.status.moved) this.#cameBack();
        break;
      }
      case 'generation':
        this.#join(message);
        break;
      case 'controls': {
        const holder = this.controls.holder?.window;
        if (this.controls.update(message.data)) this.#emit('otherWindowLeft');
        if (this.controls.holder?.window !== holder) this.handOver();
        this.#emit('changed');
        break;
      }
      case 'draft':
        this.#emit('draft', message);
        break;
      case 'shares':
        this.shares = message.shares;
        this.#emit('changed');
        break;
      case 'ack':
        this.outbox.acknowledged(message);
        break;
      case 'trouble':
        this.#emit('trouble', message.sentence);
    }
  }

  #join({ generation, data }: EngineMessage<'generation'>): void {
    const { windowId: window, environment, keepsEnvironment } = this.context;
    const first = !this.#everJoined && !keepsEnvironment;
    if (!this.controls.joined) this.#stream?.send({ type: 'join', window, first, environment });
    this.#everJoined = true;
    const send = (update: Uint8Array): void => this.#stream?.send({ type: 'controls', generation, data: update });
    if (this.controls.begin(data, send)) this.#emit('otherWindowLeft');
    this.#emit('joined');
    this.#resend();
    this.#emit('changed');
  }

  /** The engine owns the conversation again, so what was waiting for another engine goes to this one. */
  #cameBack(): void {
    this.outbox.uploads.reconnected();
    this.#resend();
  }

  #resend(): void {
    this.outbox.resendAll().catch((error: unknown) => this.#emit('trouble', messageOf(error)));
  }

  #leave(): void {
    this.#stream = undefined;
    // No more of the turn will arrive, and a page that is reloaded offline has only what was saved.
    if (this.#savePageTimer.pending) this.#savePageTimer.set(0);
    this.controls.leave();
    this.#emit('changed');
  }

  /** A rejected request goes back to the window that made it, or if that has closed, to the next window with a user. */
  async #rejected({ request, window }: Unsent, ack: Ack): Promise<readonly StoreChange[] | undefined> {
    const composer = [...this.#listeners].find((listener) => listener.takeBack);
    const isOwn = window === this.context.windowId;
    if (!isOwn && (!composer || (await this.replica.store.isAlive(window)))) return undefined;
    const changes = request.kind === 'message' ? composer?.takeBack?.(request) : [];
    this.#emit('rejected', request, ack);
    return changes;
  }

  /** A failed write is ignored, because the engine can send the page again. */
  async #savePage(): Promise<void> {
    this.#savePageTimer.clear();
    await this.replica.store.write([[this.replica.livePage, this.transcript.snapshot()]], 'lazy').catch(() => {});
  }

  #emit<Name extends keyof SessionListener>(name: Name, ...args: Parameters<Required<SessionListener>[Name]>): void {
    for (const listener of this.#listeners) (listener[name] as ((...all: typeof args) => void) | undefined)?.(...args);
  }
}
