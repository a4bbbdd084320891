// The engine's database: its identity, its list of conversations, and access to the other tables.

import { setImmediate } from 'node:timers/promises';
import { LivePage, newId } from '@belay/conversation';
import { Database } from '@belay/home';
import { type Clock, refusals, type Summary } from '@belay/wire';
import * as Y from 'yjs';
import { AttachedFiles } from './attached-files.ts';
import { ConversationStore, type SummaryDetails } from './conversation-store.ts';
import { Devices } from './devices.ts';
import { ForksAndRemovals } from './forks-and-removals.ts';
import { Grants } from './grants.ts';
import { MovedRows } from './moved-rows.ts';
import { Moves } from './moves.ts';
import { PushSubscriptions } from './push-subscriptions.ts';
import { ReviewComments } from './review-comments.ts';
import { MIGRATIONS } from './schema.ts';
import { Shares } from './shares.ts';
import { SummaryChanges } from './summary-changes.ts';

const SUMMARY = 'SELECT id, workspace, title, updated, messages, state, details, parent FROM conversations';
/** A conversation is listed once it has a message, a draft or a worktree of its own, unless it is a sub-agent's. */
const IS_LISTED = `parent IS NULL AND (messages > 0 OR details ->> '$.checkout' IS NOT NULL
  OR EXISTS (SELECT 1 FROM drafts WHERE conversation = conversations.id AND empty = 0))`;
const SHRINK_PAGES = 2_000;

type SummaryRow = Omit<Summary, 'parent'> & { readonly details: string; readonly parent: string | null };

export class Store {
  /** Identifies this engine across transports. Devices keep their replicas under this id. */
  readonly id: string;
  readonly devices: Devices;
  readonly shares: Shares;
  readonly subscriptions: PushSubscriptions;
  readonly attachedFiles: AttachedFiles;
  readonly grants: Grants;
  readonly comments: ReviewComments;
  readonly lineage: ForksAndRemovals;
  readonly moves: Moves;
  readonly movedRows: MovedRows;
  readonly changes: SummaryChanges = new SummaryChanges();
  readonly #db: Database;
  readonly #clock: Clock;

  static open(path: string, clock: Clock): Store {
    return new Store(new Database(path, MIGRATIONS), clock);
  }

  constructor(db: Database, clock: Clock) {
    this.#db = db;
    this.#clock = clock;
    this.devices = new Devices(db, clock);
    this.shares = new Shares(db, clock);
    this.subscriptions = new PushSubscriptions(db);
    this.attachedFiles = new AttachedFiles(db);
    this.grants = new Grants(db);
    this.comments = new ReviewComments(db);
    this.lineage = new ForksAndRemovals(db, this.changes);
    this.moves = new Moves(db);
    this.movedRows = new MovedRows(db);
    const identity = (): string | undefined => db.get<{ id: string }>('SELECT id FROM engine')?.id;
    if (!identity()) db.run('INSERT INTO engine SELECT ? WHERE NOT EXISTS (SELECT 1 FROM engine)', newId());
    this.id = identity() ?? '';
  }

  create(id: string, workspace: string): Summary {
    if (this.lineage.isRemoved(id)) throw refusals.removed(id);
    const sql = 'INSERT OR IGNORE INTO conversations (id, workspace, updated) VALUES (?, ?, ?)';
    this.#db.run(sql, id, workspace, this.#clock.now());
    return this.getByPrefix(id);
  }

  /** Creates a sub-agent's conversation with an empty transcript. */
  createChild(id: string, parent: Pick<Summary, 'id' | 'workspace'>): Summary {
    return this.#db.transaction('synced', () => {
      const sql = 'INSERT INTO conversations (id, workspace, updated, parent) VALUES (?, ?, ?, ?)';
      this.#db.run(sql, id, parent.workspace, this.#clock.now(), parent.id);
      const summary = this.getByPrefix(id);
      this.conversation(summary).addUpdate(Y.encodeStateAsUpdate(LivePage.begin().doc));
      return summary;
    });
  }

  find(id: string): Summary | undefined {
    return this.#select('id = ?', id)[0];
  }

  findListed(id: string): Summary | undefined {
    return this.#select(`id = ? AND ${IS_LISTED}`, id)[0];
  }

  /** Returns the only conversation whose id has this prefix, or throws a refusal. Sub-agents' are tried last. */
  getByPrefix(prefix: string): Summary {
    const matches = this.#select('id >= ? AND id < ? ORDER BY parent IS NOT NULL, id LIMIT 2', prefix, `${prefix}~`);
    const [first, second] = matches.filter(({ parent }) => !parent || matches[0]?.parent);
    if (!first) throw this.lineage.isRemoved(prefix) ? refusals.removed(prefix) : refusals.noConversation(prefix);
    if (second && first.id !== prefix) throw refusals.ambiguousConversation(prefix);
    return first;
  }

  /** Like `getByPrefix`, but for a sub-agent's conversation returns its parent, which has its changes and grants. */
  getOwner(prefix: string): Summary {
    const summary = this.getByPrefix(prefix);
    return summary.parent ? this.getByPrefix(summary.parent) : summary;
  }

  latest(workspace: string): Summary | undefined {
    return this.#select('workspace = ? AND parent IS NULL ORDER BY updated DESC, rowid DESC LIMIT 1', workspace)[0];
  }

  /** Newest first. */
  list(): Summary[] {
    return this.#select(`${IS_LISTED} ORDER BY updated DESC, rowid DESC`);
  }

  active(): Summary[] {
    return this.#select("state <> 'idle' AND parent IS NULL ORDER BY updated DESC");
  }

  conversation(summary: Pick<Summary, 'id' | 'workspace' | 'parent'>): ConversationStore {
    return new ConversationStore(this.#db, this.changes, summary, this.lineage.ancestry(summary.id));
  }

  /** Returns free database pages to the file system, in batches. */
  async shrink(): Promise<void> {
    while (this.#db.shrink(SHRINK_PAGES)) await setImmediate();
  }

  close(): void {
    this.#db.close();
  }

  #select(condition: string, ...values: string[]): Summary[] {
    const rows = this.#db.all<SummaryRow>(`${SUMMARY} WHERE ${condition}`, ...values);
    return rows.map(({ details, parent, ...columns }) => ({
      ...columns,
      ...(parent && { parent }),
      ...(JSON.parse(details) as SummaryDetails),
    }));
  }
}
