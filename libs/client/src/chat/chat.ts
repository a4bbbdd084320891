// One conversation as a window has it open: its replica, and the stream that keeps that in step with the engine.
import { type Attachment, type ControlRequest, hashOf, isWorking, newId } from '@belay/conversation';
import {
  Alarm,
  type Clock,
  type EngineMessage,
  engineMessages,
  messageOf,
  type Opening,
  Refusal,
  refusals,
  type Stream,
  type WindowMessage,
} from '@belay/wire';
import { bytesToHex } from '@noble/hashes/utils.js';
import type { StoreChange } from '../device-store.ts';
import type { EngineConnection } from '../link.ts';
import { lastPairing } from '../pairing.ts';
import type { Replica } from '../replica.ts';
import { Attention } from './attention.ts';
import type { Audience } from './audience.ts';
import { Blobs } from './blobs.ts';
import { Drafts } from './drafts.ts';
import { Edits } from './edits.ts';
import { type Ack, Outbox, type Unsent } from './outbox.ts';
import { Seat } from './seat.ts';
import { Timeline } from './timeline.ts';
import { Tray, type TrayChip, type TrayHost } from './tray.ts';
import { Uploads } from './uploads.ts';

/** While a turn streams. At rest the page is saved at once. */
const SAVE_PAGE_MS = 2_000;

/** A request before it has an id. */
export type Asked = { [Kind in ControlRequest['kind']]: Omit<ControlRequest<Kind>, 'id'> }[ControlRequest['kind']];

export interface ChatHost extends TrayHost {
  readonly clock: Clock;
  readonly link: EngineConnection;
  /** Only a local engine is told it. */
  readonly environment: Record<string, string> | undefined;
}

export class Chat {
  readonly replica: Replica;
  readonly blobs: Blobs;
  readonly timeline: Timeline;
  readonly drafts: Drafts;
  readonly outbox: Outbox;
  readonly seat: Seat;
  readonly edits: Edits;
  readonly uploads: Uploads;
  /** The window stays with this conversation, even if the engine has a later one in the workspace. */
  pinned = false;
  readonly #host: ChatHost;
  readonly #audience: Audience;
  readonly #tray: Tray;
  readonly #savePage: Alarm;
  readonly #attention: Attention;
  #stream: Stream<WindowMessage> | undefined;
  #everJoined = false;
  #exists = false;
  #sending: Promise<unknown> = Promise.resolve();

  constructor(replica: Replica, host: ChatHost, audience: Audience) {
    const { window, clock, link, changed } = host;
    const trouble = (sentence: string, request?: string): void => audience.trouble(sentence, request);
    this.replica = replica;
    this.#host = host;
    this.#audience = audience;
    this.#savePage = new Alarm(clock, () => void this.#keepPage());
    this.#attention = new Attention(clock, (message) => this.seat.joined && this.#send(message));
    this.blobs = new Blobs(replica, () => link.greeting?.connection);
    this.timeline = new Timeline(this.blobs, audience, changed);
    this.drafts = new Drafts(replica, window, clock, {
      push: (id, data) => this.seat.joined && this.#send({ type: 'draft', id, data }),
      trouble,
      changed: () => {
        this.seat.show(this.drafts.own.id);
        this.edits.follow();
        changed();
      },
    });
    this.seat = new Seat(window, this.drafts.own.id);
    this.#tray = new Tray(replica, host);
    this.edits = new Edits(this, host, trouble);
    this.uploads = new Uploads({
      ...host,
      conversation: replica.about.conversation,
      connection: () => (this.seat.joined ? link.greeting?.connection : undefined),
      unsent: () => this.outbox.requests,
      wake: () => this.outbox.wake(),
      refused: (id, sentence) => this.#acknowledged({ type: 'ack', id, outcome: 'refused', sentence }),
      trouble,
    });
    this.outbox = new Outbox(replica, window, clock, {
      pairing: async () => link.greeting?.welcome.pairing ?? lastPairing(replica.shelf, replica.about.engine),
      ready: (message) => this.uploads.ready(message),
      gone: (request, successor) => this.uploads.release(request, successor),
      deliver: (requests) => {
        link.check();
        return this.seat.request(requests);
      },
      bounced: (item, ack) => this.#bounced(item, ack),
      trouble,
      changed,
    });
  }

  get window(): string {
    return this.#host.window;
  }

  /** The files that go with the draft. */
  get tray(): Tray {
    return this.edits.tray ?? this.#tray;
  }

  /** How to ask for this conversation and no other. */
  get opening(): Opening {
    const { conversation, workspace } = this.replica.about;
    const vector = this.timeline.vector;
    return {
      mode: this.#exists ? 'existing' : 'new',
      conversation,
      dir: workspace,
      vector: vector && bytesToHex(vector),
    };
  }

  get expecting(): boolean {
    const { seat, timeline, outbox, blobs, uploads } = this;
    return !seat.joined || isWorking(timeline.status) || outbox.awaitsAck || blobs.busy || uploads.busy;
  }

  /** Reads the replica. With `page` false the engine is about to send a whole one anyway. */
  async load(page: boolean): Promise<void> {
    const snapshot = page ? await this.replica.shelf.get(this.replica.livePage) : undefined;
    this.#exists = snapshot !== undefined;
    if (snapshot) this.timeline.replace(snapshot);
    await Promise.all([this.drafts.load(), this.outbox.restart(), this.timeline.settled()]);
    if (!this.#audience.typing) return;
    await this.drafts.recoverSends();
    this.#adopt();
    await this.#tray.load();
  }

  /** Reads a stream that has said `opened`, until it ends or another takes its place. Throws what ended it. */
  async follow(stream: Stream<WindowMessage>): Promise<void> {
    this.#stream = stream;
    this.pinned = this.#exists = true;
    this.seat.leave();
    this.drafts.reconnected();
    this.timeline.reconnected();
    this.uploads.reconnected();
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

  /** Resolves with its id once it is in the outbox. */
  async ask(asked: Asked, alongside?: readonly StoreChange[]): Promise<string> {
    const id = newId();
    this.pinned = true;
    await this.outbox.put({ id, ...asked }, alongside);
    return id;
  }

  /** Puts text and files back in the composer. Returns their records, for the caller's own transaction. */
  restore(text: string, files: readonly Attachment[], chips?: readonly TrayChip[]): StoreChange[] {
    this.pinned = true;
    return [...this.drafts.restore(text), this.tray.restore(files, chips)];
  }

  /** A person is here. */
  nudge(): void {
    this.#host.link.nudge();
    this.#attention.stir(this.seat.holder !== undefined);
  }

  attend(present: boolean): void {
    this.#attention.tell(present);
  }

  takeKeyboard(): void {
    this.seat.claim();
    this.#adopt();
    this.#host.changed();
  }

  /** Runs after the earlier ones, so that a message whose files take a while to capture keeps its place. */
  inTurn<T>(send: () => Promise<T>): Promise<T> {
    const done = this.#sending.then(send);
    this.#sending = done.catch(() => {});
    return done;
  }

  async close(): Promise<void> {
    await this.#sending;
    await this.outbox.close();
    await this.drafts.close();
    this.#stream?.end();
    this.#leave();
    if (this.#savePage.pending) await this.#keepPage();
  }

  #receive(message: EngineMessage): void {
    switch (message.type) {
      case 'sealed':
        this.blobs.keep(hashOf(message.data), message.data);
        break;
      case 'page':
      case 'live':
        if (message.type === 'page') this.timeline.replace(message.data);
        else this.timeline.update(message.data);
        if (isWorking(this.timeline.status)) this.#savePage.ensure(SAVE_PAGE_MS);
        else this.#savePage.set(0);
        break;
      case 'generation':
        this.#join(message);
        break;
      case 'controls':
        if (this.seat.update(message.data)) this.#adopt();
        this.#host.changed();
        break;
      case 'draft':
        this.drafts.receive(message.id, message.data, this.#host.link.localTime(message.at), message.empty);
        break;
      case 'ack':
        this.#acknowledged(message);
        break;
      case 'trouble':
        this.#audience.trouble(message.sentence);
    }
  }

  #acknowledged(ack: Ack): void {
    if (ack.outcome === 'retry') this.uploads.doubt();
    this.outbox.acknowledged(ack).catch((error: unknown) => this.#audience.trouble(messageOf(error)));
  }

  #join({ generation, data }: EngineMessage<'generation'>): void {
    const { window, environment } = this.#host;
    if (!this.seat.joined) this.#send({ type: 'join', window, first: !this.#everJoined, environment });
    this.#everJoined = true;
    const send = (generation: string, data: Uint8Array): void =>
      void this.#send({ type: 'controls', generation, data });
    if (this.seat.begin(generation, data, send)) this.#adopt();
    if (this.#audience.typing && !this.seat.claimed) this.takeKeyboard();
    this.drafts.push();
    this.outbox.restart().catch((error: unknown) => this.#audience.trouble(messageOf(error)));
    this.#host.changed();
  }

  #adopt(): void {
    if (!this.#audience.typing || this.seat.holder) return;
    const inUse = this.seat.others.map(({ draft }) => draft);
    this.drafts.adopt((draft, local) => !inUse.includes(draft.id) && this.edits.isOnOffer(draft, local));
  }

  /** The text goes back to the window that wrote it, or if that is gone, to the next one with a person at it. */
  async #bounced({ request, window }: Unsent, ack: Ack): Promise<readonly StoreChange[] | undefined> {
    const { typing } = this.#audience;
    const mine = window === this.#host.window;
    if (!mine && (!typing || (await this.replica.shelf.isAlive(window)))) return undefined;
    const restored = request.kind === 'message' && typing ? this.#giveBack(request) : undefined;
    this.#audience.bounced(request, ack);
    return request.kind === 'message' ? restored : [];
  }

  /** An edit that was refused comes back as an edit, since its original is still queued. */
  #giveBack({ text, files = [], replaces = [] }: ControlRequest<'message'>): StoreChange[] {
    const original = this.timeline.status.queue.find(({ id }) => replaces.includes(id));
    if (original && this.edits.mayBegin) this.drafts.beginEdit(original.id, '');
    return this.restore(text, files);
  }

  #send(message: WindowMessage): boolean {
    this.#stream?.send(message);
    return this.#stream !== undefined;
  }

  #leave(): void {
    this.#stream = undefined;
    this.seat.leave();
    this.#host.changed();
  }

  /** The engine can always send it again, so a disk that refuses it is no trouble. */
  async #keepPage(): Promise<void> {
    this.#savePage.clear();
    await this.replica.shelf.write([[this.replica.livePage, this.timeline.snapshot()]], 'lazy').catch(() => {});
  }
}
