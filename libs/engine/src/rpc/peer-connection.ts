// One connection to the engine: who the peer is, and whether it is still there.
import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Device } from '@belay/conversation';
import { type Environment, expandHome } from '@belay/home';
import { Alarm, Connection, type OpenPipe, type Peer, refusals, SILENCE_MS, type Stream } from '@belay/wire';
import type { EngineOptions } from '../options.ts';
import type { MemoryBudget } from './memory-budget.ts';
import { PEER_ROLES, type PeerRole } from './peer-roles.ts';

/** A connection that sends nothing after its first frame is a replay, or a dial that lost a race. */
const CONFIRM_TIMEOUT_MS = 15_000;
const HEARTBEAT_MS = 1_000;

/** The defaults that a transport supplies for its connections. */
export interface Origin {
  /** The folder that a relative workspace path starts from. */
  readonly folder: string;
  readonly environment?: Environment;
  /** The name by which the peer knows this machine, if that is not the machine's own. */
  readonly machine?: string;
}

type PeerOptions = Pick<EngineOptions, 'clock' | 'machine' | 'userHome' | 'store'> & { readonly memory: MemoryBudget };

interface PeerListener {
  stream(stream: Stream): void;
  ended(): void;
}

export class PeerConnection {
  readonly peer: Peer;
  readonly device: Device;
  readonly role: PeerRole;
  readonly origin: Origin;
  /** Shared by all of the device's connections. */
  readonly memory: MemoryBudget;
  /** This machine's name as the peer knows it, for error messages. Its `hello` may give a better one. */
  machine: string;
  readonly connection: Connection;
  /** Resolves at the second frame, which a replay cannot produce. No state may change before then (S3). */
  readonly confirmed: Promise<void>;
  /** Set by a valid `hello`, which must be the first request. */
  greeted = false;
  readonly #options: PeerOptions;
  readonly #deadline: Alarm;

  constructor(options: PeerOptions, peer: Peer, open: OpenPipe, origin: Origin, listener: PeerListener) {
    const confirmation = Promise.withResolvers<void>();
    let frames = 0;
    this.peer = peer;
    this.device = peer.device;
    this.role = PEER_ROLES[peer.via];
    this.origin = origin;
    this.memory = options.memory;
    this.machine = origin.machine ?? options.machine;
    this.confirmed = confirmation.promise;
    this.#options = options;
    this.#deadline = new Alarm(options.clock, () => this.connection.close(refusals.lost()));
    this.#deadline.set(CONFIRM_TIMEOUT_MS);
    this.connection = new Connection(open, options.clock, {
      stream: listener.stream,
      buffered: (change) => this.countBuffered(change),
      heard: () => {
        if (++frames < 2) return;
        this.#deadline.clear();
        confirmation.resolve();
      },
      ended: () => {
        this.#deadline.clear();
        listener.ended();
      },
    });
  }

  /** Identifies the device's pairing by its time, since the key stays the same when a revoked device pairs again. */
  findPairing(): number | undefined {
    return this.role.isPaired ? this.#options.store.devices.find(this.device.id)?.paired : undefined;
  }

  /** Returns the real path of a folder that the peer names: absolute, or relative to `~` or to its origin. */
  resolveWorkspace(dir = ''): string {
    const path = resolve(this.origin.folder, expandHome(dir, this.#options.userHome));
    try {
      if (statSync(path).isDirectory()) return realpathSync.native(path);
    } catch {
      // Whatever the error, the path cannot be used as a workspace.
    }
    throw refusals.noFolder(path, this.machine);
  }

  /** Counts data that waits for its reader. That cannot be refused, so past the limit the connection is closed. */
  countBuffered(change: number): void {
    const refusal = this.memory.add(change);
    if (refusal) this.connection.close(refusal);
  }

  /** Pings the peer, and closes the connection unless a frame arrives soon. */
  probe(): void {
    if (this.#deadline.pending) return;
    this.#deadline.set(SILENCE_MS);
    this.connection.ping();
  }

  /** Sends heartbeats during slow work, such as hashing a file, so that the peer does not give up on the connection. */
  async withHeartbeat<T>(work: () => Promise<T>, onHeartbeat?: () => void): Promise<T> {
    const timer: Alarm = new Alarm(this.#options.clock, () => {
      this.connection.sendHeartbeat();
      onHeartbeat?.();
      timer.set(HEARTBEAT_MS);
    });
    timer.set(HEARTBEAT_MS);
    try {
      return await work();
    } finally {
      timer.clear();
    }
  }
}
