// The engine: takes connections, holds conversations, and decides when it is time to go.
import { Alarm, type OpenPipe, type Peer, type Refusal, refusals } from '@belay/wire';
import { Conversations } from './conversations.ts';
import { answer } from './door/answer.ts';
import { type Origin, Visitor } from './door/visitor.ts';
import { Attachments } from './files/attachments.ts';
import { PathIndexes } from './files/path-indexes.ts';
import type { EngineOptions } from './options.ts';
import { Notifier } from './push/notifier.ts';
import { senderOf } from './push/sender.ts';
import type { Service } from './service.ts';

const EXIT_MS = 2 * 60 * 1000;
/** Tools end within 3 s of a stop. An agent that takes longer does not keep the engine from leaving. */
const WIND_DOWN_MS = 4_000;

/** `stopped` is a person's wish, `replaced` makes way for a newer build, and `interrupted` is a signal. */
export type Exit = 'idle' | 'stopped' | 'replaced' | 'interrupted';

export class Engine {
  readonly options: EngineOptions;
  readonly conversations: Conversations;
  readonly attachments: Attachments;
  readonly notifier: Notifier;
  readonly paths: PathIndexes;
  readonly started: number;
  /** Resolves when it has let go of everything but the store. */
  readonly exited: Promise<Exit>;
  /** Set while `belay serve` runs, whose connection keeps the engine up. */
  service: Service | undefined;
  readonly #visitors = new Set<Visitor>();
  readonly #exit: Alarm;
  #state: 'open' | 'retiring' | Exit = 'open';
  #resolveExited!: (why: Exit) => void;

  constructor(options: EngineOptions) {
    this.options = options;
    this.started = options.clock.now();
    this.paths = new PathIndexes(options.clock);
    this.attachments = new Attachments(options.store.attached, options.home, options.clock);
    this.conversations = new Conversations(options, this.attachments, () => this.#review());
    this.notifier = new Notifier(options.clock, senderOf(this));
    this.conversations.changes.listen((id, before, after) => this.notifier.changed(id, before, after));
    this.#exit = new Alarm(options.clock, () => void this.exit(this.#state === 'retiring' ? 'replaced' : 'idle'));
    this.exited = new Promise((resolve) => {
      this.#resolveExited = resolve;
    });
    this.conversations.resume();
    this.#review();
  }

  /** Why a newcomer is turned away, once the engine is leaving. */
  get farewell(): Refusal | undefined {
    if (this.#state === 'open' || this.#state === 'retiring') return undefined;
    return this.#state === 'stopped' ? refusals.engineStopped() : refusals.restarting();
  }

  accept(peer: Peer, open: OpenPipe, origin: Origin): void {
    const visitor: Visitor = new Visitor(peer, open, origin, this.options.clock, {
      stream: (stream) => void answer(this, visitor, stream),
      ended: () => {
        this.#visitors.delete(visitor);
        this.#review();
      },
    });
    this.#visitors.add(visitor);
    this.#review();
  }

  visitors(): Visitor[] {
    return [...this.#visitors];
  }

  /** Makes way for a newer build: running turns finish, and queued ones wait for the successor. */
  retire(): void {
    if (this.#state !== 'open') return;
    this.#state = 'retiring';
    this.conversations.mayStart = false;
    if (!this.#busy()) void this.exit('replaced');
  }

  async exit(why: Exit): Promise<void> {
    if (this.farewell) return;
    this.#state = why;
    this.notifier.close();
    this.paths.close();
    this.#exit.clear();
    this.conversations.mayStart = false;
    if (why === 'stopped') await this.#patiently(this.#stopTurns());
    // All at once and before any goodbye, so that no window sees another leave and inherits its keyboard.
    const unloaded = this.conversations.unloadAll();
    for (const { peer, connection } of this.visitors()) {
      connection.close(peer.via === 'relay' ? refusals.restarting() : this.farewell);
    }
    await this.#patiently(Promise.all([unloaded, this.service?.close()]));
    this.#resolveExited(why);
  }

  #stopTurns(): Promise<unknown> {
    const working = this.conversations.all().filter((conversation) => conversation.working);
    return Promise.allSettled(
      working.map(async ({ turns, transcript }) => {
        if (transcript.status.turn) turns.stop(transcript.status.turn.id);
        await turns.working;
      }),
    );
  }

  #patiently(work: Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.options.clock.after(WIND_DOWN_MS, resolve);
      void work.catch(this.options.log).then(() => {
        cancel();
        resolve();
      });
    });
  }

  #busy(): boolean {
    return this.conversations.all().some((conversation) => conversation.working);
  }

  #review(): void {
    if (this.farewell) return;
    const retiring = this.#state === 'retiring';
    const needed = retiring ? this.#busy() : this.#visitors.size > 0 || this.conversations.all().length > 0;
    if (needed) this.#exit.clear();
    else this.#exit.ensure(retiring ? 0 : EXIT_MS);
  }
}
