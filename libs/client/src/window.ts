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
import { type Audience, Chat, type ChatHost } from './chat/chat.ts';
import { checkLimits, chipsFor } from './chat/tray.ts';
import { deliverLeftovers } from './courier.ts';
import type { DeviceFiles, Picked } from './device-files.ts';
import { FarFiles } from './far/far-files.ts';
import type { Viewer } from './far/viewer.ts';
import { type Greeting, Link, type Reach } from './link.ts';
import { Replica } from './replica.ts';
import type { Shelf } from './shelf.ts';

/** The workspace's latest conversation, a new one there, or the one whose id starts with `conversation`. */
export type Target =
  | { readonly mode: 'latest' | 'new'; readonly dir: string }
  | { readonly mode: 'existing'; readonly conversation: string };

export interface WindowOptions extends Reach {
  readonly shelf: Shelf;
  readonly target: Target;
  readonly files?: DeviceFiles;
  /** Called once, when a file from another machine is first wanted. */
  readonly viewer?: (far: FarFiles) => Promise<Viewer>;
  /** For a device that is not the engine's machine: tells how many of its own notes are unread, until it is stopped. */
  readonly watchNotes?: (listener: (count: number) => void) => () => void;
  /** For the tray, from the start. */
  readonly attach?: readonly Picked[];
  /** For a local engine's tools. */
  readonly environment?: Record<string, string>;
  /** The model that the conversation is to use from now on. */
  readonly model?: string;
}

export interface WindowListener {
  /** For each conversation that the window opens. */
  audience(): Audience;
  changed(): void;
}

export class Window {
  readonly id: string = newId();
  readonly link: Link;
  readonly files: DeviceFiles | undefined;
  readonly far: FarFiles;
  /** What `/older` does on a surface that scrolls by itself. */
  scrollBack: (() => void) | undefined;
  readonly #options: WindowOptions;
  readonly #listener: WindowListener;
  readonly #host: ChatHost;
  readonly #address: string;
  /** The id of the conversation to make, if the target needs one made. */
  readonly #fresh = newId();
  #chat: Chat | undefined;
  #viewer: Promise<Viewer> | undefined;
  #shown = false;
  /** Counts streams, so that one which has been overtaken stands aside. */
  #attachment = 0;
  #onChange: (() => void) | undefined;

  constructor(options: WindowOptions, listener: WindowListener) {
    const { clock, environment, transport, files } = options;
    const changed = (): void => this.changed();
    this.#options = options;
    this.#listener = listener;
    this.files = files;
    this.#address = transport.machine ?? '';
    this.link = new Link(options, {
      opening: () => this.#opening(),
      expecting: () => this.far.busy || (this.#chat?.expecting ?? true),
      patient: () => this.#shown,
      up: (greeting) => void this.#attach(greeting, greeting.stream),
      changed,
    });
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
    const { shelf, model, attach = [], transport } = this.#options;
    // A file that cannot go is refused before anything is dialled.
    checkLimits(chipsFor(attach, transport.machine));
    await shelf.live(this.id);
    const replica = await this.#recall();
    if (replica) await this.#show(replica, 'from the replica');
    this.#shown = replica !== undefined;
    this.link.start();
    await this.until(() => this.#shown || (this.#chat?.timeline.current ?? false));
    this.#shown = true;
    if (attach.length > 0) {
      this.chat.pinned = true;
      this.chat.tray.add(attach);
    }
    if (model) await this.chat.ask({ kind: 'model', model });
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
    const { about, shelf } = this.chat.replica;
    const { chosenModel } = this.chat.timeline.status;
    this.#attachment++;
    const chat = await this.#show(new Replica(shelf, { ...about, conversation: newId() }), 'from the replica');
    if (this.link.greeting) this.#reopen(this.link.greeting, chat);
    if (chosenModel) await chat.ask({ kind: 'model', model: chosenModel });
  }

  async close(): Promise<void> {
    this.#attachment++;
    this.far.close();
    await this.#chat?.close();
    this.link.close();
    (await this.#viewer?.catch(() => {}))?.close();
  }

  async #recall(): Promise<Replica | undefined> {
    const { shelf, target } = this.#options;
    if (target.mode === 'existing') {
      const engine = await Replica.engineAt(shelf, this.#address);
      return engine === undefined ? undefined : Replica.named(shelf, engine, target.conversation);
    }
    const latest = await Replica.latest(shelf, this.#address, target.dir);
    return latest && target.mode === 'new'
      ? new Replica(shelf, { ...latest.about, conversation: this.#fresh })
      : latest;
  }

  #opening(): Opening {
    const { target } = this.#options;
    const own = this.#chat?.opening;
    if (own && (this.#chat?.pinned || own.mode === 'new')) return own;
    return { conversation: this.#fresh, ...target, vector: own?.vector };
  }

  async #show(replica: Replica, source: 'from the replica' | 'from the engine'): Promise<Chat> {
    const { shelf, target } = this.#options;
    await this.#chat?.close();
    const chat = new Chat(replica, this.#host, this.#listener.audience());
    this.#chat = chat;
    await chat.load(source === 'from the replica');
    // Without these a later window just waits for the network.
    await shelf
      .write(replica.signposts(this.#address, 'dir' in target ? target.dir : undefined), 'lazy')
      .catch(() => {});
    return chat;
  }

  #reopen(greeting: Greeting, chat: Chat): void {
    void this.#attach(greeting, greeting.connection.open<Request>({ type: 'open', ...chat.opening }));
  }

  async #attach(greeting: Greeting, stream: Stream): Promise<void> {
    const attachment = ++this.#attachment;
    const overtaken = (): boolean => attachment !== this.#attachment;
    try {
      const opened = await stream.next(engineMessages);
      if (typeof opened !== 'object' || opened.type !== 'opened') throw refusals.garbled('no conversation');
      const chat = overtaken() ? undefined : await this.#chatFor(greeting, opened);
      if (overtaken()) return stream.end();
      if (!chat) {
        stream.end();
        return this.#reopen(greeting, this.chat);
      }
      const following = chat.follow(stream);
      deliverLeftovers(chat.replica, this.#host, greeting.connection).catch(() => {});
      await following;
      throw refusals.closed();
    } catch (error) {
      if (!overtaken()) this.#fail(greeting.connection, error);
    }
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
    const about = { engine: welcome.engine, machine: transport.machine ?? welcome.machine, conversation, workspace };
    return this.#show(new Replica(shelf, about), 'from the engine');
  }

  #fail(connection: Connection, error: unknown): void {
    const why = error instanceof Refusal ? error : refusals.garbled(messageOf(error));
    if (why.final) this.link.close(why);
    else connection.close(why);
  }
}
