// The list of one machine's conversations, and the way to act on one without opening a window on it.
import { type ControlRequest, newId } from '@belay/conversation';
import { Alarm, type Cancel, type Clock, final, messageOf, Refusal, refusals } from '@belay/wire';
import type { EngineConnection, Greeting } from '../connection/engine-connection.ts';
import { readConversationList, streamReplies } from '../connection/one-off-requests.ts';
import type { DeviceFiles } from '../device/device-files.ts';
import type { DeviceStore } from '../device/device-store.ts';
import { savePairing } from '../device/last-pairing.ts';
import { syncRemovals } from '../device/removed-conversations.ts';
import { type ConversationInfo, Replica } from '../device/replica-keys.ts';
import { listWaitingElsewhere } from '../follow/forward-input.ts';
import { Session } from '../session/session.ts';
import type { SessionContext } from '../session/session-context.ts';
import { flushOutboxes, flushSession } from '../window/flush-outboxes.ts';
import { FeedCopy } from './feed-copy.ts';
import { buildList, findHomeFolder, type HeldInput, type Listed, readHeldInput, sortByUrgency } from './listed.ts';
import { Redelivery } from './redelivery.ts';

/** While a conversation is running, the connection is tested this often, so that a lost machine is noticed. */
const PING_MS = 10_000;
const UNPAIRED_CODES = ['revoked', 'not-paired'];

/** The lists of all the machines that a device knows. */
export interface ConversationLists {
  readonly lists: readonly ConversationList[];
  /** Calls the listener after any list has changed. */
  subscribe(listener: () => void): Cancel;
}

export interface BoardRow extends Listed {
  readonly list: ConversationList;
}

interface ConversationListOptions extends Pick<SessionContext, 'machine' | 'environment'> {
  readonly store: DeviceStore;
  readonly clock: Clock;
  readonly files?: DeviceFiles;
  /** Whether a window is open on this machine's engine. If so, that window flushes the outboxes. */
  hasWindow(): boolean;
  changed(): void;
}

export class ConversationList {
  /** What the user calls the machine. */
  name: string;
  readonly options: ConversationListOptions;
  readonly #feed: FeedCopy;
  readonly #pingTimer: Alarm;
  readonly #redelivery: Redelivery;
  #engine: EngineConnection | undefined;
  #unsubscribe: Cancel | undefined;
  #greeting: Greeting | undefined;
  #held: ReadonlyMap<string, HeldInput> = new Map();
  /** Kept until the summaries or the held input change, because there can be thousands. */
  #conversations: readonly BoardRow[] | undefined;
  #failure: string | undefined;
  #waitingOnly = true;
  #wasLive = false;
  #arrivals = new Set<string>();

  /** Until `open` is called, the list has only the conversations that are waiting. */
  constructor(name: string, options: ConversationListOptions) {
    const { store, machine = '', clock } = options;
    this.name = name;
    this.options = options;
    this.#feed = new FeedCopy(store, machine, clock, () => {
      this.#conversations = undefined;
      this.#changed();
      this.#deliverToArrivals().catch(() => {});
    });
    this.#pingTimer = new Alarm(clock, () => {
      this.#engine?.ping();
      this.#updatePingTimer();
    });
    this.#redelivery = new Redelivery({
      clock,
      recount: () => this.recount().then(() => this.#held),
      deliver: (conversation) => this.#deliver(conversation),
    });
  }

  get engine(): EngineConnection | undefined {
    return this.#engine;
  }

  /** The engine's id, under which the device stores this machine's replicas. */
  get engineId(): string | undefined {
    return this.#feed.source?.engine;
  }

  /** Undefined until the list has been read from the cache or received from the engine. */
  get conversations(): readonly BoardRow[] | undefined {
    const { source, summaries } = this.#feed;
    this.#conversations ??=
      source && sortByUrgency(buildList(summaries, this.#held, source.skew ?? 0, this), this.options.clock.now());
    return this.#conversations;
  }

  get isLive(): boolean {
    const engine = this.#engine;
    return engine?.state.state === 'connected' && !!engine.greeting && engine.greeting === this.#feed.following;
  }

  /** When a list that is not live was last known to be current. */
  get knownAt(): number | undefined {
    return this.#feed.source?.knownAt;
  }

  /** Why the list is not live, if that is known. */
  get why(): string | undefined {
    const state = this.#engine?.state;
    return (state && 'why' in state ? state.why?.message : undefined) ?? this.#failure;
  }

  /** The folders to offer for a new conversation: the machine's default, and then the most recently used. */
  get workspaces(): string[] {
    const used = this.conversations?.toSorted((a, b) => b.updated - a.updated).map(findHomeFolder) ?? [];
    return [...new Set([this.#feed.source?.workspace ?? [], used].flat())];
  }

  /** Lists every conversation from now on, starting with the device's copy. */
  async open(): Promise<void> {
    if (!this.#waitingOnly) return this.recount();
    this.#waitingOnly = false;
    // If the copy cannot be read, the engine's list still arrives.
    await this.#feed.load().catch(() => {});
    this.#greeting = undefined;
    this.#connectionChanged();
    await this.recount();
  }

  /** Follows the feed on this connection, whoever owns it. */
  use(engine: EngineConnection): void {
    this.#unsubscribe?.();
    this.#engine = engine;
    this.#unsubscribe = engine.subscribe(() => this.#connectionChanged());
    this.#connectionChanged();
  }

  /** Shows why there can be no connection. */
  fail(error: unknown): void {
    this.#failure = messageOf(error);
    this.#changed();
  }

  /** Prepares a conversation for a window to open, and returns its id. This works offline for a known workspace. */
  async start(dir: string): Promise<string> {
    const greeting = this.#engine?.greeting;
    const resolve = async (): Promise<string | undefined> =>
      greeting &&
      (await readConversationList(streamReplies(greeting, { type: 'list', dir, waitingOnly: true }))).workspace;
    const workspace = this.workspaces.includes(dir) ? dir : await resolve();
    if (!workspace) throw refusals.offline();
    return (await this.index({ conversation: newId(), workspace })).about.conversation;
  }

  /** Records a conversation on the device, so that a window can open it and its outbox can be delivered. */
  async index(about: Omit<ConversationInfo, 'engine' | 'machine'>): Promise<Replica> {
    const { store, machine } = this.options;
    const engine = this.engineId;
    if (!engine) throw refusals.offline();
    const known = await Replica.findByIdPrefix(store, engine, about.conversation);
    const replica = known ?? new Replica(store, { engine, machine: machine ?? this.name, ...about });
    await store.write(replica.indexEntries(machine ?? '', undefined), 'lazy');
    return replica;
  }

  /**
   * Has `work` put requests in a conversation's outbox, and delivers them if the engine can be reached. Rejects if the
   * engine refuses one. If the connection fails, they stay in the outbox.
   */
  async request(replica: Replica, work: (session: Session) => Promise<unknown>): Promise<void> {
    const engine = this.#engine;
    if (!engine) throw refusals.offline();
    // What a device stores while it is not paired is discarded when it pairs again.
    if (engine.state.state === 'ended' && engine.state.why && UNPAIRED_CODES.includes(engine.state.why.code))
      throw engine.state.why;
    const session = new Session(replica, this.#createContext(engine));
    let rejection: Refusal | undefined;
    session.subscribe({
      rejected: (_, { outcome, sentence }) => {
        rejection = final(outcome, sentence ?? 'The engine refused that.');
      },
    });
    try {
      await work(session);
      await this.recount();
      const { greeting } = engine;
      if (!greeting) return;
      const flush = (): Promise<void> => flushSession(session, greeting.connection);
      await this.#redelivery.during(replica.about.conversation, flush).catch((error: unknown) => {
        const isKept = error instanceof Refusal && (!error.final || error.code === 'moved');
        if (!isKept && engine.greeting === greeting) throw error;
      });
    } finally {
      await session.close();
      await this.recount();
    }
    if (rejection) throw rejection;
  }

  /** Call after a window closes, because it may have left a draft or unsent messages behind. */
  async refresh(): Promise<void> {
    const { store, hasWindow } = this.options;
    const engine = this.#engine;
    const greeting = engine?.greeting;
    await this.recount();
    if (!engine || !greeting || hasWindow()) return;
    // After a failure, the input stays on the device for the next connection.
    const flush = (): Promise<unknown> =>
      syncRemovals(store, greeting).then(() => flushOutboxes(store, this.#createContext(engine), greeting));
    await this.#redelivery.during(undefined, flush).catch(() => {});
    await this.recount();
  }

  /** Call when an outbox changes size, or a draft becomes empty or stops being empty. */
  async recount(): Promise<void> {
    const { store, clock } = this.options;
    const engine = this.engineId;
    if (!engine || this.#waitingOnly) return;
    const held = this.#redelivery.omitRejected(await readHeldInput(store, engine, clock.now()).catch(() => this.#held));
    if (held.size + this.#held.size > 0) this.#conversations = undefined;
    this.#held = held;
    this.#changed();
  }

  /** Leaves the connection open. */
  async close(): Promise<void> {
    const saved = this.isLive && this.#feed.markKnownAt(this.options.clock.now());
    this.#unsubscribe?.();
    this.#engine = undefined;
    this.#feed.stop();
    this.#pingTimer.clear();
    this.#redelivery.schedule(this.#held, false);
    await saved;
  }

  async #deliver(conversation: string): Promise<readonly ControlRequest[]> {
    const replica = await Replica.findByIdPrefix(this.options.store, this.engineId ?? '', conversation);
    const engine = this.#engine;
    if (!replica || !engine?.greeting) throw refusals.lost();
    const session = new Session(replica, this.#createContext(engine));
    await flushSession(session, engine.greeting.connection);
    return session.unsent;
  }

  /** A conversation that has just moved here may have requests waiting for the machine that it left. */
  async #deliverToArrivals(): Promise<void> {
    const { source, summaries } = this.#feed;
    const before = this.#arrivals;
    this.#arrivals = new Set();
    for (const { id, hasArrived } of summaries.values()) if (hasArrived) this.#arrivals.add(id);
    const fresh = [...this.#arrivals].filter((id) => !before.has(id));
    if (!source || !this.isLive || fresh.length === 0) return;
    const waiting = await listWaitingElsewhere(this.options.store, source.engine);
    if (fresh.some((id) => waiting.has(id))) await this.refresh();
  }

  #createContext(engine: EngineConnection): SessionContext {
    const { clock, files, machine, environment } = this.options;
    return { windowId: newId(), engine, clock, files, machine, environment, keepsEnvironment: true };
  }

  #connectionChanged(): void {
    const engine = this.#engine;
    if (engine?.greeting && engine.greeting !== this.#greeting) void this.#follow(engine, engine.greeting);
    this.#changed();
  }

  async #follow(engine: EngineConnection, greeting: Greeting): Promise<void> {
    this.#greeting = greeting;
    this.#failure = undefined;
    savePairing(this.options.store, greeting).catch(() => {});
    await this.#feed.follow(greeting, engine.localTime(0), this.#waitingOnly).catch((error: unknown) => {
      if (engine.greeting === greeting) this.#failure = messageOf(error);
    });
    this.#changed();
  }

  #changed(): void {
    const [wasLive, isLive] = [this.#wasLive, this.isLive];
    this.#wasLive = isLive;
    if (isLive && !wasLive) void this.refresh();
    else if (wasLive && !isLive && this.#engine) void this.#feed.markKnownAt(this.#findLastContact(this.#engine));
    this.#updatePingTimer();
    this.#redelivery.schedule(this.#held, isLive);
    this.options.changed();
  }

  /** A connection that was closed was alive until then, but one that went silent may have died long before. */
  #findLastContact({ greeting, receivedAt }: EngineConnection): number {
    return greeting ? receivedAt : this.options.clock.now();
  }

  #updatePingTimer(): void {
    const isAnyRunning = this.isLive && [...this.#feed.summaries.values()].some(({ state }) => state === 'running');
    if (isAnyRunning) this.#pingTimer.ensure(PING_MS);
    else this.#pingTimer.clear();
  }
}
