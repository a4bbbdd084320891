// One machine's conversations, kept current while there is a link and remembered for when there is none.
import { newId } from '@belay/conversation';
import { type Connection, engineMessages, type Request, refusals, type Summary } from '@belay/wire';
import * as z from 'zod/mini';
import { deliverLeftovers, type Undelivered, undelivered } from './courier.ts';
import type { DeviceFiles } from './device-files.ts';
import type { DeviceStore } from './device-store.ts';
import { type Drafted, listDrafted } from './drafted.ts';
import { type DialOptions, EngineConnection, type Greeting } from './link.ts';
import { notePairing } from './pairing.ts';
import { learnOfRemovals } from './removals.ts';
import { decodeRecord, encodeRecord, Replica } from './replica.ts';

const knownSchema = z.extend(engineMessages.conversations, { engine: z.string() });
type Known = z.infer<typeof knownSchema>;

/** Those that need a person come first. */
const STATES = ['idle', 'running', 'waiting to send', 'waiting'];

export interface DirectoryOptions extends DialOptions {
  readonly shelf: DeviceStore;
  readonly files?: DeviceFiles;
  /** A window is open on this machine, and delivers what closed ones left. */
  hasWindow(): boolean;
  changed(): void;
}

export class Directory {
  readonly link: EngineConnection;
  /** Undefined until either the device or the engine has said. */
  conversations: readonly Summary[] | undefined;
  readonly #options: DirectoryOptions;
  readonly #machine: string;
  #known: Known | undefined;

  constructor(options: DirectoryOptions) {
    this.#options = options;
    this.#machine = options.transport.machine ?? '';
    this.link = new EngineConnection(options, {
      patient: () => true,
      up: (greeting) => void this.#follow(greeting).catch(() => {}),
      changed: options.changed,
    });
  }

  /** What the device keeps this machine's replicas under. */
  get engine(): string | undefined {
    return this.#known?.engine;
  }

  /** Where a conversation could be started: the machine's default first, then those in recent use. */
  get workspaces(): string[] {
    const used = this.conversations?.toSorted((a, b) => b.updated - a.updated).map(({ workspace }) => workspace) ?? [];
    return [...new Set([this.#known?.workspace ?? [], used].flat())];
  }

  async open(): Promise<void> {
    this.link.start();
    const record = await this.#options.shelf.get(`directory/${this.#machine}`);
    this.#known ??= record && decodeRecord(knownSchema, record);
    await this.#countUnsent();
  }

  /** Resolves with the id of a conversation for a window to open. In a known workspace it needs no network. */
  async start(dir: string): Promise<string> {
    const { shelf } = this.#options;
    const connection = this.link.greeting?.connection;
    const workspace = this.workspaces.includes(dir) ? dir : connection && (await list(connection, dir)).workspace;
    if (!workspace || !this.#known) throw refusals.offline();
    const about = { engine: this.#known.engine, machine: this.#machine, conversation: newId(), workspace };
    await shelf.write(new Replica(shelf, about).signposts(this.#machine, undefined), 'lazy');
    return about.conversation;
  }

  /** Call when a window has closed: it may have left a draft in a new conversation, or something unsent. */
  refresh(): void {
    this.#catchUp(this.link.greeting).catch(() => {});
  }

  /** For when a window's outbox has grown or shrunk, or its draft has begun or ended. */
  recount(): void {
    this.#countUnsent().catch(() => {});
  }

  async #follow(greeting: Greeting): Promise<void> {
    const changes = greeting.connection.open<Request>({ type: 'watch' });
    notePairing(this.#options.shelf, greeting).catch(() => {});
    await this.#list(greeting);
    this.#deliver(greeting).catch(() => {});
    for await (const message of changes.read(engineMessages)) {
      if (message.type !== 'conversations' || !this.#known) continue;
      const all = new Map([...this.#known.conversations, ...message.conversations].map((each) => [each.id, each]));
      await this.#keep({ ...this.#known, conversations: [...all.values()] });
    }
  }

  async #catchUp(greeting: Greeting | undefined): Promise<void> {
    await this.#countUnsent();
    if (greeting) await Promise.all([this.#list(greeting), this.#deliver(greeting)]);
  }

  async #list({ connection, welcome }: Greeting): Promise<void> {
    await this.#keep({ ...(await list(connection)), engine: welcome.engine });
  }

  async #deliver(greeting: Greeting): Promise<void> {
    const { welcome } = greeting;
    const { shelf, clock, files, hasWindow } = this.#options;
    if (hasWindow()) return;
    await learnOfRemovals(shelf, greeting);
    const [machine, link] = [this.#machine, this.link];
    const none = new Replica(shelf, { engine: welcome.engine, machine, conversation: '', workspace: '' });
    const host = { window: newId(), clock, link, files, machine, environment: undefined, changed: () => {} };
    await deliverLeftovers(none, host, greeting);
    await this.#countUnsent();
  }

  async #keep(known: Known): Promise<void> {
    this.#known = known;
    await this.#countUnsent();
    // The engine can always send it again.
    await this.#options.shelf.write([[`directory/${this.#machine}`, encodeRecord(known)]], 'lazy').catch(() => {});
  }

  async #countUnsent(): Promise<void> {
    const { shelf, clock } = this.#options;
    const unsent = (await undelivered(shelf)).filter(({ engine }) => engine === this.#known?.engine);
    const drafted = this.#known ? await listDrafted(shelf, this.#known.engine) : [];
    this.conversations = this.#known && ordered(this.#known.conversations, unsent, drafted, clock.now());
    this.#options.changed();
  }
}

async function list(connection: Connection, dir?: string): Promise<Omit<Known, 'engine'>> {
  const whole: Omit<Known, 'engine'> = { conversations: [] };
  for await (const message of connection.open<Request>({ type: 'list', dir }).read(engineMessages)) {
    if (message.type !== 'conversations') continue;
    whole.workspace = message.workspace;
    whole.conversations.push(...message.conversations);
  }
  return whole;
}

/** A conversation that was begun offline is listed too, though the engine has never heard of it. */
function ordered(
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
