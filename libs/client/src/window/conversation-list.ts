// The list of one machine's conversations: live while connected, and cached on the device for offline use.
import { newId } from '@belay/conversation';
import { engineMessages, type Request, refusals, type Summary } from '@belay/wire';
import * as z from 'zod/mini';
import { type DialOptions, EngineConnection, type Greeting } from '../connection/engine-connection.ts';
import { readConversationList, streamReplies } from '../connection/one-off-requests.ts';
import type { DeviceFiles } from '../device/device-files.ts';
import type { DeviceStore } from '../device/device-store.ts';
import { savePairing } from '../device/last-pairing.ts';
import { syncRemovals } from '../device/removed-conversations.ts';
import { decodeRecord, encodeRecord, Replica } from '../device/replica-keys.ts';
import { type Drafted, listDrafted, type Undelivered, undelivered } from '../device/unsent-input.ts';
import { flushOutboxes } from './flush-outboxes.ts';

const cachedListSchema = z.extend(engineMessages.conversations, { engine: z.string() });
type CachedList = z.infer<typeof cachedListSchema>;

/** In rising order of urgency. The most urgent conversations are listed first. */
const STATES = ['idle', 'running', 'waiting to send', 'waiting'];

interface ConversationListOptions extends DialOptions {
  readonly store: DeviceStore;
  readonly files?: DeviceFiles;
  /** Whether a window is open on this machine's engine. If so, that window flushes the outboxes. */
  hasWindow(): boolean;
  changed(): void;
}

export class ConversationList {
  readonly engine: EngineConnection;
  /** Undefined until the list has been read from the cache or received from the engine. */
  conversations: readonly Summary[] | undefined;
  readonly #options: ConversationListOptions;
  readonly #machine: string;
  #cached: CachedList | undefined;

  constructor(options: ConversationListOptions) {
    this.#options = options;
    this.#machine = options.transport.machine ?? '';
    this.engine = new EngineConnection(options, {
      shouldRetry: () => true,
      up: (greeting) => void this.#follow(greeting).catch(() => {}),
      changed: options.changed,
    });
  }

  /** The engine's id, under which the device stores this machine's replicas. */
  get engineId(): string | undefined {
    return this.#cached?.engine;
  }

  /** The folders to offer for a new conversation: the machine's default, and then the most recently used. */
  get workspaces(): string[] {
    const used = this.conversations?.toSorted((a, b) => b.updated - a.updated).map(({ workspace }) => workspace) ?? [];
    return [...new Set([this.#cached?.workspace ?? [], used].flat())];
  }

  async open(): Promise<void> {
    this.engine.start();
    const record = await this.#options.store.get(`directory/${this.#machine}`);
    this.#cached ??= record && decodeRecord(cachedListSchema, record);
    await this.#rebuild();
  }

  /** Prepares a conversation for a window to open, and returns its id. This works offline for a known workspace. */
  async start(dir: string): Promise<string> {
    const { store } = this.#options;
    const { greeting } = this.engine;
    const workspace = this.workspaces.includes(dir) ? dir : greeting && (await fetchList(greeting, dir)).workspace;
    if (!workspace || !this.#cached) throw refusals.offline();
    const about = { engine: this.#cached.engine, machine: this.#machine, conversation: newId(), workspace };
    await store.write(new Replica(store, about).indexEntries(this.#machine, undefined), 'lazy');
    return about.conversation;
  }

  /** Call after a window closes, because it may have left a draft or unsent messages behind. */
  refresh(): void {
    this.#catchUp(this.engine.greeting).catch(() => {});
  }

  /** Call when a window's outbox changes size, or its draft becomes empty or stops being empty. */
  recount(): void {
    this.#rebuild().catch(() => {});
  }

  async #follow(greeting: Greeting): Promise<void> {
    const changes = greeting.connection.open<Request>({ type: 'watch' });
    savePairing(this.#options.store, greeting).catch(() => {});
    await this.#fetch(greeting);
    this.#flushOutboxes(greeting).catch(() => {});
    for await (const message of changes.read(engineMessages)) {
      if (message.type !== 'conversations' || !this.#cached) continue;
      const all = new Map([...this.#cached.conversations, ...message.conversations].map((each) => [each.id, each]));
      await this.#save({ ...this.#cached, conversations: [...all.values()] });
    }
  }

  async #catchUp(greeting: Greeting | undefined): Promise<void> {
    await this.#rebuild();
    if (greeting) await Promise.all([this.#fetch(greeting), this.#flushOutboxes(greeting)]);
  }

  async #fetch(greeting: Greeting): Promise<void> {
    await this.#save({ ...(await fetchList(greeting)), engine: greeting.welcome.engine });
  }

  async #flushOutboxes(greeting: Greeting): Promise<void> {
    const { store, clock, files, hasWindow } = this.#options;
    if (hasWindow()) return;
    await syncRemovals(store, greeting);
    const context = { windowId: newId(), engine: this.engine, clock, files, machine: this.#machine };
    await flushOutboxes(store, context, greeting);
    await this.#rebuild();
  }

  async #save(cached: CachedList): Promise<void> {
    this.#cached = cached;
    await this.#rebuild();
    // A failed write is ignored, because the engine can send the list again.
    await this.#options.store.write([[`directory/${this.#machine}`, encodeRecord(cached)]], 'lazy').catch(() => {});
  }

  async #rebuild(): Promise<void> {
    const { store, clock } = this.#options;
    const unsent = (await undelivered(store)).filter(({ engine }) => engine === this.#cached?.engine);
    const drafted = this.#cached ? await listDrafted(store, this.#cached.engine) : [];
    this.conversations = this.#cached && mergeAndSort(this.#cached.conversations, unsent, drafted, clock.now());
    this.#options.changed();
  }
}

const fetchList = (greeting: Greeting, dir?: string): Promise<Omit<CachedList, 'engine'>> =>
  readConversationList(streamReplies(greeting, { type: 'list', dir }));

/** Sorts the list, and adds the conversations that were started offline and so are unknown to the engine. */
function mergeAndSort(
  summaries: readonly Summary[],
  unsent: readonly Undelivered[],
  drafted: readonly Drafted[],
  now: number,
): Summary[] {
  const all = new Map(summaries.map((summary) => [summary.id, summary]));
  for (const { conversation: id, workspace, text, at } of unsent) {
    const summary = all.get(id) ?? { id, workspace, title: text, updated: at, messages: 0, state: 'idle' };
    if (summary.state !== 'waiting') all.set(id, { ...summary, state: 'waiting to send' });
  }
  for (const { replica, text, at = now } of drafted) {
    const { conversation: id, workspace } = replica.about;
    const summary = all.get(id) ?? { id, workspace, title: '', updated: at, messages: 0, state: 'idle' };
    const onlyDraft = summary.messages === 0 && summary.state === 'idle';
    if (onlyDraft) all.set(id, { ...summary, title: summary.title || text, state: 'draft' });
  }
  const rank = ({ state }: Summary): number => Math.max(0, STATES.indexOf(state));
  return [...all.values()].sort((a, b) => rank(b) - rank(a) || b.updated - a.updated);
}
