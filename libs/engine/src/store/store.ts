// Everything that the engine keeps: its identity, its conversations and its devices.
import { setImmediate } from 'node:timers/promises';
import { newId } from '@belay/conversation';
import { Database } from '@belay/home';
import { type Clock, refusals, type Summary } from '@belay/wire';
import { AttachedFiles } from './attached-files.ts';
import { Devices } from './devices.ts';
import { Ledger } from './ledger.ts';
import { Lineage } from './lineage.ts';
import { MIGRATIONS } from './schema.ts';
import { Subscriptions } from './subscriptions.ts';

const SUMMARY = 'SELECT id, workspace, title, updated, messages, state FROM conversations';
const SHRINK_PAGES = 2_000;

export class Store {
  /** What a device keeps its replicas under, whatever the transport. */
  readonly id: string;
  readonly devices: Devices;
  readonly subscriptions: Subscriptions;
  readonly attached: AttachedFiles;
  readonly lineage: Lineage;
  readonly #db: Database;
  readonly #clock: Clock;

  static open(path: string, clock: Clock): Store {
    return new Store(new Database(path, MIGRATIONS), clock);
  }

  constructor(db: Database, clock: Clock) {
    this.#db = db;
    this.#clock = clock;
    this.devices = new Devices(db, clock);
    this.subscriptions = new Subscriptions(db);
    this.attached = new AttachedFiles(db);
    this.lineage = new Lineage(db);
    const identity = (): string | undefined => db.get<{ id: string }>('SELECT id FROM engine')?.id;
    if (!identity()) db.run('INSERT INTO engine SELECT ? WHERE NOT EXISTS (SELECT 1 FROM engine)', newId());
    this.id = identity() ?? '';
  }

  create(id: string, workspace: string): Summary {
    if (this.lineage.isRemoved(id)) throw refusals.removed(id);
    const sql = 'INSERT OR IGNORE INTO conversations (id, workspace, updated) VALUES (?, ?, ?)';
    this.#db.run(sql, id, workspace, this.#clock.now());
    return this.named(id);
  }

  find(id: string): Summary | undefined {
    return this.#db.get(`${SUMMARY} WHERE id = ?`, id);
  }

  /** The one conversation whose id starts so, or a refusal. */
  named(prefix: string): Summary {
    const [first, second] = this.#db.all<Summary>(`${SUMMARY} WHERE id >= ? AND id < ? LIMIT 2`, prefix, `${prefix}~`);
    if (!first) throw this.lineage.isRemoved(prefix) ? refusals.removed(prefix) : refusals.noConversation(prefix);
    if (second && first.id !== prefix) throw refusals.ambiguousConversation(prefix);
    return first;
  }

  latest(workspace: string): Summary | undefined {
    return this.#db.get(`${SUMMARY} WHERE workspace = ? ORDER BY updated DESC, rowid DESC LIMIT 1`, workspace);
  }

  /** Newest first, leaving out those in which nothing was ever said or typed. */
  list(): Summary[] {
    const drafted = 'SELECT 1 FROM drafts WHERE conversation = conversations.id AND empty = 0';
    return this.#db.all(`${SUMMARY} WHERE messages > 0 OR EXISTS (${drafted}) ORDER BY updated DESC, rowid DESC`);
  }

  active(): Summary[] {
    return this.#db.all(`${SUMMARY} WHERE state <> 'idle' ORDER BY updated DESC`);
  }

  ledger({ id, workspace }: Pick<Summary, 'id' | 'workspace'>): Ledger {
    return new Ledger(this.#db, id, workspace, this.lineage.sources(id));
  }

  /** Gives free pages back to the file system, a few at a time. */
  async shrink(): Promise<void> {
    while (this.#db.shrink(SHRINK_PAGES)) await setImmediate();
  }

  close(): void {
    this.#db.close();
  }
}
