// One running surface: a link to an engine, and the conversation that it has open.
import { newId } from '@belay/conversation';
import {
  type Connection,
  type EngineMessage,
  engineMessages,
  messageOf,
  type Opening,
  Refusal,
  type Request,
  refusals,
  type Stream,
} from '@belay/wire';
import type { Audience } from './chat/audience.ts';
import { Chat, type ChatHost } from './chat/chat.ts';
import { checkLimits, chipsFor } from './chat/tray.ts';
import { deliverLeftovers } from './courier.ts';
import type { DeviceFiles } from './device-files.ts';
import { FarFiles } from './far/far-files.ts';
import type { Viewer } from './far/viewer.ts';
import { Inquiries } from './inquiries.ts';
import { EngineConnection, type Greeting, type LinkListener } from './link.ts';
import { notePairing } from './pairing.ts';
import { abandon, learnOfRemovals } from './removals.ts';
import { type About, Replica } from './replica.ts';
import { typedFor } from './salvage.ts';
import { recall, type WindowOptions } from './window-options.ts';

export type { Target, WindowOptions } from './window-options.ts';

const REMOVED = 'that conversation was removed';

export interface WindowListener {
  /** For each conversation that the window opens. */
  audience(): Audience;
  /** What was typed for these conversations cannot be delivered, for a reason that completes "since". */
  stranded?(chat: Chat, replicas: readonly Replica[], why: string): void;
  changed(): void;
}

export class Window {
  readonly id: string = newId();
  readonly link: EngineConnection;
  readonly files: DeviceFiles | undefined;
  readonly far: FarFiles;
  readonly inquiries: Inquiries;
  /** What `/older` does on a surface that scrolls by itself. */
  scrollBack: (() => void) | undefined;
  readonly #options: WindowOptions;
  readonly #listener: WindowListener;
  readonly #host: ChatHost;
  /** The folder whose latest conversation the window shows, if that is what it shows. */
  #dir: string | undefined;
  /** The id of the conversation to make, if the target needs one made. */
  readonly #fresh = newId();
  #chat: Chat | undefined;
  #viewer: Promise<Viewer> | undefined;
  #shown = false;
  /** The conversation that was on screen until the engine turned out not to have it. */
  #missing: Replica | undefined;
  /** Counts streams, so that one which has been overtaken stands aside. */
  #attachment = 0;
  #onChange: (() => void) | undefined;

  constructor(options: WindowOptions, listener: WindowListener) {
    const { clock, environment, transport, files } = options;
    const changed = (): void => this.changed();
    this.#options = options;
    this.#listener = listener;
    this.files = files;
    this.#dir = 'dir' in options.target ? options.target.dir : undefined;
    this.link = options.link?.greeting ? options.link : new EngineConnection(options, this.#linkListener());
    this.inquiries = new Inquiries(this.link, options);
    this.#host = { window: this.id, clock, link: this.link, environment, files, machine: transport.machine, changed };
    this.far = new FarFiles({
      clock,
      machine: transport.machine ?? 'the engine',
      about: () => this.chat.replica.about,
      connection: () => (this.#chat?.seat.joined ? this.link.greeting?.connection : undefined),
      review: () => this.link.review(),
    });
  }

  /** The engine is on this machine, so its paths are this device's too. */
  get isLocal(): boolean {
    return this.#options.transport.machine === undefined;
  }

  /** The conversation did not exist until this window opened it. */
  get madeIt(): boolean {
    return this.chat.replica.about.conversation === this.#fresh;
  }

  /** A local window has none. */
  viewer(): Promise<Viewer> | undefined {
    if (!this.isLocal) this.#viewer ??= this.#options.viewer?.(this.far);
    return this.#viewer;
  }

  get chat(): Chat {
    if (!this.#chat) throw new Error('The window has not opened yet.');
    return this.#chat;
  }

  /** Resolves when there is a conversation to show, from the replica or the engine. With neither, it rejects. */
  async open(): Promise<void> {
    const { shelf, agent, model, attach = [], transport } = this.#options;
    // A file that cannot go is refused before anything is dialled.
    checkLimits(chipsFor(attach, transport.machine));
    await shelf.live(this.id);
    const replica = await recall(this.#options, this.#fresh);
    if (replica) await this.#show(replica, 'from the replica');
    this.#shown = replica !== undefined;
    if (this.link === this.#options.link) this.#takeOverLink();
    else this.link.start();
    await this.until(() => this.#shown || (this.#chat?.timeline.current ?? false));
    this.#shown = true;
    if (attach.length > 0) {
      this.chat.pinned = true;
      this.chat.tray.add(attach);
    }
    await this.#choose(agent, model);
  }

  /** Something has changed that `until` or the listener may care about. */
  changed(): void {
    this.link.review();
    this.far.changed();
    this.#onChange?.();
    this.#listener.changed();
  }

  /** For one waiter at a time. Rejects if the link ends first. */
  until(condition: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#onChange = (): void => {
        const { state } = this.link;
        if (state.state === 'ended') reject(state.why ?? refusals.closed());
        else if (condition()) resolve();
        else return;
        this.#onChange = undefined;
      };
      this.#onChange();
    });
  }

  /** Starts another conversation in the same workspace. It needs no network. */
  async startNew(): Promise<void> {
    const { chosenAgent, chosenModel } = this.chat.timeline.status;
    await this.#move({ conversation: newId() });
    await this.#choose(chosenAgent, chosenModel);
  }

  /** Shows another conversation of the same engine, on the same connection. */
  switchTo(conversation: string, workspace: string): Promise<void> {
    this.#dir = undefined;
    return this.#move({ conversation, workspace });
  }

  async close(): Promise<void> {
    this.#attachment++;
    this.far.close();
    await this.#chat?.close();
    const { state } = this.link;
    const removed = state.state === 'ended' && state.why?.code === 'removed';
    if (removed && this.#chat) await abandon(this.#chat.replica).catch(() => {});
    this.link.close();
    (await this.#viewer?.catch(() => {}))?.close();
  }

  #linkListener(): LinkListener {
    return {
      opening: () => this.#opening(),
      expecting: () => this.far.busy || (this.#chat?.expecting ?? true),
      patient: () => this.#shown,
      up: (greeting) => void this.#attach(greeting, greeting.stream),
      changed: () => this.changed(),
    };
  }

  #takeOverLink(): void {
    const { greeting } = this.link.handOver(this.#linkListener());
    if (greeting) this.#reopen(greeting, this.#opening());
  }

  /** In this order, since a change of agent drops the model. */
  async #choose(agent: string | undefined, model: string | undefined): Promise<void> {
    if (agent) await this.chat.ask({ kind: 'agent', agent });
    if (model) await this.chat.ask({ kind: 'model', model });
  }

  async #move(to: Partial<About>): Promise<void> {
    const { about, shelf } = this.chat.replica;
    this.#attachment++;
    this.inquiries.forget();
    const chat = await this.#show(new Replica(shelf, { ...about, ...to }), 'from the replica');
    chat.pinned = true;
    if (this.link.greeting) this.#reopen(this.link.greeting, chat.opening);
  }

  #opening(): Opening {
    const { target } = this.#options;
    const own = this.#chat?.opening;
    if (own && (this.#chat?.pinned || own.mode === 'new')) return own;
    return { conversation: this.#fresh, ...target, vector: own?.vector };
  }

  async #show(replica: Replica, source: 'from the replica' | 'from the engine'): Promise<Chat> {
    const { shelf, transport } = this.#options;
    await this.#chat?.close();
    const chat = new Chat(replica, this.#host, this.#listener.audience());
    this.#chat = chat;
    await chat.load(source === 'from the replica');
    // Without these a later window just waits for the network.
    await shelf.write(replica.signposts(transport.machine ?? '', this.#dir), 'lazy').catch(() => {});
    return chat;
  }

  #reopen(greeting: Greeting, opening: Opening): void {
    void this.#attach(greeting, greeting.connection.open<Request>({ type: 'open', ...opening }));
  }

  async #attach(greeting: Greeting, stream: Stream): Promise<void> {
    const attachment = ++this.#attachment;
    const overtaken = (): boolean => attachment !== this.#attachment;
    try {
      // If the disk refuses it, what is asked offline is handed back, which is safe.
      notePairing(this.#options.shelf, greeting).catch(() => {});
      const opened = await stream.next(engineMessages);
      if (typeof opened !== 'object' || opened.type !== 'opened') throw refusals.garbled('no conversation');
      const chat = overtaken() ? undefined : await this.#chatFor(greeting, opened);
      if (overtaken()) return stream.end();
      if (!chat) {
        stream.end();
        return this.#reopen(greeting, this.chat.opening);
      }
      const following = chat.follow(stream);
      this.#catchUp(chat, greeting, overtaken).catch(() => {});
      await following;
      throw refusals.closed();
    } catch (error) {
      if (overtaken()) return;
      const left = await this.#leaveIfMissing(error).catch(() => false);
      if (!left && !overtaken()) this.#fail(greeting.connection, error);
    }
  }

  /** Delivers what was left in other conversations, and reports what never can be. */
  async #catchUp(chat: Chat, greeting: Greeting, overtaken: () => boolean): Promise<void> {
    const { shelf, about } = chat.replica;
    const absent = `${this.#options.transport.machine ?? 'the engine'} no longer has that conversation or its folder`;
    const report = (replicas: readonly Replica[], why: string): void => {
      if (replicas.length > 0 && !overtaken()) this.#listener.stranded?.(chat, replicas, why);
    };
    if (this.#missing) report([this.#missing], absent);
    this.#missing = undefined;
    const delivering = deliverLeftovers(chat.replica, this.#host, greeting).catch(() => []);
    await learnOfRemovals(shelf, greeting);
    report(await Replica.removedFrom(shelf, about.engine), REMOVED);
    report(await delivering, absent);
  }

  /** If the engine lacks the conversation on screen, what was typed for it goes to the composer of a new one. */
  async #leaveIfMissing(error: unknown): Promise<boolean> {
    const chat = this.#chat;
    const missing = error instanceof Refusal && error.code === 'no-conversation';
    if (!missing || !chat || !this.#listener.stranded) return false;
    const attachment = this.#attachment;
    if ((chat.drafts.own.empty && !(await typedFor(chat.replica)).any) || attachment !== this.#attachment) return false;
    this.#missing = chat.replica;
    await this.#move({ conversation: newId() });
    return true;
  }

  /** Undefined when the person has begun in the conversation on screen, and the engine opened another. */
  async #chatFor(
    { welcome }: Greeting,
    { conversation, workspace }: EngineMessage<'opened'>,
  ): Promise<Chat | undefined> {
    const { shelf, transport } = this.#options;
    const chat = this.#chat;
    const sameEngine = chat?.replica.about.engine === welcome.engine;
    if (sameEngine && chat.replica.about.conversation === conversation) return chat;
    if (sameEngine && (chat.pinned || chat.opening.mode === 'new')) return undefined;
    // The address leads to another engine now, as when that machine's home was made anew.
    if (chat && !sameEngine) this.#missing ??= chat.replica;
    const about = { engine: welcome.engine, machine: transport.machine ?? welcome.machine, conversation, workspace };
    return this.#show(new Replica(shelf, about), 'from the engine');
  }

  #fail(connection: Connection, error: unknown): void {
    const why = error instanceof Refusal ? error : refusals.garbled(messageOf(error));
    if (why.final) this.link.close(why);
    else connection.close(why);
  }
}
