// The engine: builds the services that requests use, accepts connections, and decides when to exit.

import { Alarm, type OpenPipe, type Peer, type Refusal, refusals } from '@belay/wire';
import { LoadedConversations } from './conversation/loaded-conversations.ts';
import { Attachments } from './files/attachments.ts';
import { PathCache } from './files/path-cache.ts';
import { MoveAttempts } from './move/attempts.ts';
import type { EngineOptions } from './options.ts';
import { Notifier } from './push/notifier.ts';
import { createPushSender } from './push/sender.ts';
import { RelayService } from './relay-service.ts';
import { dispatchStream } from './rpc/dispatch.ts';
import type { ExitReason, Lifecycle, Services } from './rpc/handler.ts';
import { DEVICE_BYTES, MemoryBudget } from './rpc/memory-budget.ts';
import { type Origin, PeerConnection } from './rpc/peer-connection.ts';
import { PEER_ROLES } from './rpc/peer-roles.ts';
import { Guests } from './sharing/guests.ts';
import { WakeLock } from './wake-lock.ts';

const IDLE_EXIT_MS = 2 * 60 * 1000;
/** Tools end within 3 s of a stop. The engine exits without waiting for an agent that takes longer than this. */
const SHUTDOWN_TIMEOUT_MS = 4_000;

export class Engine implements Lifecycle {
  readonly options: EngineOptions;
  readonly conversations: LoadedConversations;
  readonly startedAt: number;
  readonly #exited = Promise.withResolvers<ExitReason>();
  /** Resolves when the engine has released everything except the store and the guard, which the caller closes. */
  readonly exited: Promise<ExitReason> = this.#exited.promise;
  readonly #services: Services;
  readonly #connections = new Set<PeerConnection>();
  readonly #budgets = new Map<string, MemoryBudget>();
  readonly #exitTimer: Alarm;
  readonly #wakeLock: WakeLock | undefined;
  #state: 'open' | 'retiring' | ExitReason = 'open';

  constructor(options: EngineOptions) {
    const { clock, store, home } = options;
    const attachments = new Attachments(store.attachedFiles, home, clock);
    const conversations = new LoadedConversations(options, attachments, () => this.#updateExitTimer());
    const guests = new Guests(options);
    const relay = new RelayService({ ...options, guests }, this.#connections, (...connection) =>
      this.accept(...connection),
    );
    const notifier = new Notifier(clock, createPushSender(options, relay));
    this.options = options;
    this.conversations = conversations;
    this.startedAt = clock.now();
    this.#services = {
      ...options,
      conversations,
      relay,
      guests,
      notifier,
      attachments,
      moves: new MoveAttempts(),
      pathCache: new PathCache(clock),
      connections: this.#connections,
      lifecycle: this,
    };
    this.#exitTimer = new Alarm(clock, () => void this.exit(this.#state === 'retiring' ? 'replaced' : 'idle'));
    this.#wakeLock = options.keepAwake && new WakeLock(clock, options.keepAwake);
    conversations.changes.listen((id, before, after) => notifier.changed(id, before, after));
    conversations.resume();
    this.#updateExitTimer();
  }

  get isExiting(): boolean {
    return this.#state !== 'open' && this.#state !== 'retiring';
  }

  accept(peer: Peer, open: OpenPipe, origin: Origin): PeerConnection {
    const options = { ...this.options, memory: this.memoryOf(peer) };
    const caller: PeerConnection = new PeerConnection(options, peer, open, origin, {
      stream: (stream) => void dispatchStream(this.#services, caller, stream),
      ended: () => {
        this.#connections.delete(caller);
        this.#services.guests.remove(caller);
        this.#updateExitTimer();
      },
    });
    this.#connections.add(caller);
    this.#updateExitTimer();
    return caller;
  }

  /** A budget outlives its connections, as their requests may. */
  memoryOf({ via, device }: Peer): MemoryBudget {
    if (!PEER_ROLES[via].isRelayed) return new MemoryBudget(Number.POSITIVE_INFINITY);
    const budget = this.#budgets.get(device.id) ?? new MemoryBudget(DEVICE_BYTES);
    this.#budgets.set(device.id, budget);
    return budget;
  }

  shutdownReason({ role }: PeerConnection): Refusal {
    return this.#state === 'stopped' && !role.waitsAfterEngineStop ? refusals.engineStopped() : refusals.restarting();
  }

  retire(): void {
    if (this.#state !== 'open') return;
    this.#state = 'retiring';
    this.conversations.mayStartTurns = false;
    if (!this.#isBusy()) void this.exit('replaced');
  }

  async exit(reason: ExitReason): Promise<void> {
    if (this.isExiting) return;
    const { conversations, notifier, pathCache, relay } = this.#services;
    this.#state = reason;
    this.#services.guests.close();
    notifier.close();
    pathCache.close();
    this.#exitTimer.clear();
    this.#wakeLock?.set(false);
    conversations.mayStartTurns = false;
    if (reason === 'stopped') await this.#waitWithTimeout(conversations.stopTurns());
    // Unload before closing any connection, so that no window sees another leave and inherits its keyboard.
    const unloaded = conversations.unloadAll();
    for (const caller of this.#connections) caller.connection.close(this.shutdownReason(caller));
    await this.#waitWithTimeout(Promise.all([unloaded, relay.close()]));
    this.#exited.resolve(reason);
  }

  #waitWithTimeout(work: Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.options.clock.after(SHUTDOWN_TIMEOUT_MS, resolve);
      void work.catch(this.options.log).then(() => {
        cancel();
        resolve();
      });
    });
  }

  #isBusy(): boolean {
    return this.conversations.all().some((conversation) => conversation.working);
  }

  #updateExitTimer(): void {
    if (this.isExiting) return;
    this.#wakeLock?.set(this.conversations.all().some(({ working, hasJobs }) => working || hasJobs));
    const isRetiring = this.#state === 'retiring';
    const isNeeded = isRetiring ? this.#isBusy() : this.#connections.size > 0 || this.conversations.all().length > 0;
    if (isNeeded) this.#exitTimer.clear();
    else this.#exitTimer.ensure(isRetiring ? 0 : IDLE_EXIT_MS);
  }
}
