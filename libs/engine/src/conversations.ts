// The conversations that are in memory: loaded on demand, and unloaded when they have been idle for a while.
import { Alarm, type Refusal, type Summary } from '@belay/wire';
import { Conversation } from './conversation/conversation.ts';
import type { Attachments } from './files/attachments.ts';
import type { EngineOptions } from './options.ts';
import { Changes } from './push/changes.ts';
import { Sentry } from './turn/sentry.ts';

const IDLE_MS = 30 * 60 * 1000;

interface Loaded {
  readonly conversation: Conversation;
  readonly unload: Alarm;
}

export class Conversations {
  /** False while the engine is on its way out. */
  mayStart = true;
  readonly changes: Changes = new Changes();
  readonly #options: EngineOptions;
  readonly #attachments: Attachments;
  readonly #changed: () => void;
  readonly #loaded = new Map<string, Loaded>();

  constructor(options: EngineOptions, attachments: Attachments, changed: () => void) {
    this.#options = options;
    this.#attachments = attachments;
    this.#changed = changed;
  }

  all(): Conversation[] {
    return [...this.#loaded.values()].map(({ conversation }) => conversation);
  }

  get windows(): number {
    return this.all().reduce((sum, { attendance }) => sum + attendance.size, 0);
  }

  get(summary: Summary): Conversation {
    return this.#loaded.get(summary.id)?.conversation ?? this.#load(summary);
  }

  /** Loads those that need nobody to go on: a running turn, a question that times out, a receipt still to be made. */
  resume(): void {
    const { store, guard, log } = this.#options;
    const attempt = (work: () => unknown): void => {
      try {
        work();
      } catch (error) {
        log(error);
      }
    };
    for (const summary of store.active()) if (summary.state === 'running') attempt(() => this.get(summary));
    attempt(() => {
      for (const { call, conversation, timed } of guard.unfinished()) {
        if (conversation === undefined) continue;
        const summary = store.find(conversation);
        if (!summary) guard.abandon(call);
        else if (timed || summary.state === 'idle') this.get(summary);
      }
    });
  }

  withdrawRevoked(conversation: Conversation): void {
    conversation.withdrawFrom((device) => this.#options.store.devices.find(device)?.revoked ?? false);
  }

  /** Ends its windows with `why`, and whatever it has running. `erase` runs at once, so nothing can load it again. */
  async remove(id: string, why: Refusal, erase: () => void): Promise<void> {
    const { guard } = this.#options;
    this.#loaded.get(id)?.conversation.dismiss(why);
    const unloaded = this.#unload(id);
    try {
      erase();
    } finally {
      await unloaded;
      this.#changed();
    }
    for (const { call, conversation } of guard.unfinished()) if (conversation === id) guard.abandon(call);
  }

  async unloadAll(): Promise<void> {
    await Promise.all([...this.#loaded.keys()].map((id) => this.#unload(id)));
  }

  #load(summary: Summary): Conversation {
    const { store, guard, clock, home, userHome, manual } = this.#options;
    const { id, workspace } = summary;
    const folder = home.conversation(id);
    const place = { workspace, folder, belayHome: home.root, userHome };
    const ledger = store.ledger(summary);
    const conversation = new Conversation({
      ...this.#options,
      ledger,
      folder,
      sentry: new Sentry(guard, ledger, (kind) => ({
        ...place,
        added:
          kind === 'read'
            ? [...store.attached.added(id, 'read'), ...(manual ? [manual] : [])]
            : store.attached.added(id, 'write'),
      })),
      locate: (attachment, device) => this.#attachments.resolve(id, attachment, device),
      mayStart: () => this.mayStart,
      changed: () => this.#review(id),
    });
    this.withdrawRevoked(conversation);
    const unload = new Alarm(clock, () => void this.#unload(id).then(this.#changed));
    this.#loaded.set(id, { conversation, unload });
    conversation.turns.resume();
    this.#review(id);
    return conversation;
  }

  #review(id: string): void {
    const loaded = this.#loaded.get(id);
    if (!loaded) return;
    this.changes.observe(id, loaded.conversation.transcript);
    if (loaded.conversation.idle) loaded.unload.ensure(IDLE_MS);
    else loaded.unload.clear();
    this.#changed();
  }

  async #unload(id: string): Promise<void> {
    const loaded = this.#loaded.get(id);
    this.#loaded.delete(id);
    loaded?.unload.clear();
    await loaded?.conversation.unload();
  }
}
