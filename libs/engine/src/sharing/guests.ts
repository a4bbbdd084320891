// Tracks the guests that are connected, cuts each off when its share ends, and tells the owner's windows who watches.
import {
  Alarm,
  type Cancel,
  type EngineMessage,
  guestRefusals,
  type Refusal,
  SerialQueue,
  type ShareSummary,
  type Stream,
} from '@belay/wire';
import type { Conversation } from '../conversation/conversation.ts';
import type { EngineOptions, UplinkRequest } from '../options.ts';
import type { PeerConnection } from '../rpc/peer-connection.ts';
import type { Share } from '../store/shares.ts';
import { ReferencedBlobs } from './referenced-blobs.ts';

const MAX_WINDOWS = 4;
/** More than a connection has streams. Only a guest that abandons its streams can have this many reads waiting. */
const MAX_READS = 128;
/** Timers stand still while the machine sleeps, so a long wait for an expiry is made of short ones. */
const RECHECK_MS = 60_000;

type GuestsOptions = Pick<EngineOptions, 'store' | 'clock'>;

interface GuestConnection {
  /** A replayed handshake never gets this far (S3). */
  isWatching: boolean;
  readonly reads: SerialQueue;
  readsWaiting: number;
}

export class Guests {
  /** The shares as the relay transport uses them, with each change shown in the owner's windows. */
  readonly invitations: UplinkRequest['guests'] = {
    findByGuest: (key) => this.#options.store.shares.findByGuest(key),
    spendGuess: (...args) => this.#reportIf(this.#options.store.shares.spendGuess(...args)),
    admit: (...args) => this.#reportIf(this.#options.store.shares.admit(...args)),
  };
  readonly #options: GuestsOptions;
  readonly #connections = new Map<PeerConnection, GuestConnection>();
  readonly #blobs = new WeakMap<Conversation, ReferencedBlobs>();
  readonly #followers = new Set<() => void>();
  readonly #timer: Alarm;

  constructor(options: GuestsOptions) {
    this.#options = options;
    this.#timer = new Alarm(options.clock, () => this.recheck());
  }

  /** Call with each guest's new connection, which is closed if the guest may not have it. */
  add(caller: PeerConnection): void {
    const own = this.#connectionsOf(caller.device.id);
    // A connection that died unnoticed must not keep its place.
    for (const other of own) other.probe();
    const refusal = own.length < MAX_WINDOWS ? this.findEnding(caller) : guestRefusals.tooManyWindows(MAX_WINDOWS);
    if (refusal) {
      caller.connection.close(refusal);
      return;
    }
    const guest = { isWatching: false, reads: new SerialQueue(), readsWaiting: 0 };
    this.#connections.set(caller, guest);
    void caller.confirmed.then(() => {
      guest.isWatching = true;
      this.recheck();
    });
  }

  remove(caller: PeerConnection): void {
    const wasWatching = this.#connections.get(caller)?.isWatching;
    this.#connections.delete(caller);
    if (wasWatching) this.#report();
  }

  /** Runs a connection's reads one at a time, so that only one blob is in memory for it. */
  async queueRead(caller: PeerConnection, read: () => Promise<void>): Promise<void> {
    const guest = this.#connections.get(caller);
    if (!guest || guest.readsWaiting >= MAX_READS) throw guestRefusals.unavailable();
    guest.readsWaiting++;
    await guest.reads.run(read).finally(() => guest.readsWaiting--);
  }

  isReferenced(conversation: Conversation, hash: string): Promise<boolean> {
    const blobs = this.#blobs.get(conversation) ?? new ReferencedBlobs();
    this.#blobs.set(conversation, blobs);
    return blobs.has(conversation, hash);
  }

  /** Reads the store, so the answer is right however the share ended. */
  findEnding({ device }: PeerConnection): Refusal | undefined {
    const share = this.#options.store.shares.findByGuest(device.id);
    return share && !share.ended ? undefined : guestRefusals.over(share?.ended ?? 'ended');
  }

  /** Call when a share may have started, changed or ended. */
  recheck(): void {
    for (const caller of this.#connections.keys()) {
      const ending = this.findEnding(caller);
      if (ending) caller.connection.close(ending);
    }
    this.#report();
    this.#setTimer();
  }

  /** Keeps an owner's window told of the conversation's shares. A congested window is told once it has caught up. */
  follow(conversation: string, stream: Stream<EngineMessage>): Cancel {
    let [sent, isWaiting] = ['[]', false];
    const send = (): void => {
      isWaiting = false;
      if (!this.#followers.has(follower)) return;
      const shares = this.#options.store.shares.list(conversation).map((share) => this.describe(share));
      if (sent !== JSON.stringify(shares)) stream.send({ type: 'shares', shares });
      sent = JSON.stringify(shares);
    };
    const follower = (): void => {
      if (isWaiting) return;
      isWaiting = true;
      if (stream.congested) void stream.drained().then(send);
      else send();
    };
    this.#followers.add(follower);
    follower();
    if (sent !== '[]') this.#setTimer();
    return () => this.#followers.delete(follower);
  }

  describe({ name, expires, guest, guesses }: Share): ShareSummary {
    if (!guest) return { name, expires, state: guesses > 0 ? 'invited' : 'locked' };
    const isWatching = this.#connectionsOf(guest).some((caller) => this.#connections.get(caller)?.isWatching);
    return { name, expires, state: isWatching ? 'watching' : 'away' };
  }

  close(): void {
    this.#followers.clear();
    this.#timer.clear();
  }

  #connectionsOf(guest: string): PeerConnection[] {
    return [...this.#connections.keys()].filter(({ device }) => device.id === guest);
  }

  #reportIf<T>(change: T): T {
    if (change) this.#report();
    return change;
  }

  #report(): void {
    for (const follower of this.#followers) follower();
  }

  #setTimer(): void {
    const { store, clock } = this.#options;
    const waits = store.shares.list().map(({ expires }) => expires - clock.now());
    if (waits.length > 0) this.#timer.set(Math.min(RECHECK_MS, ...waits));
    else this.#timer.clear();
  }
}
