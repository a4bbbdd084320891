// Tracks which windows are present in a conversation. A window counts only while its connection answers (C6).
import type { Device } from '@belay/conversation';
import { Alarm, type Cancel, type Clock, refusals, type Stream } from '@belay/wire';
import type { PeerConnection } from '../rpc/peer-connection.ts';

const PROBE_INTERVAL_MS = 1_000;

interface PresenceListener {
  joined(window: string, device: Device): void;
  left(window: string): void;
}

interface JoinedWindow {
  readonly caller: PeerConnection;
  readonly stream: Stream;
  /** Set while a disconnected window still has time to reconnect. */
  cancelLeave?: Cancel;
}

export class Presence {
  readonly #clock: Clock;
  readonly #listener: PresenceListener;
  readonly #windows = new Map<string, JoinedWindow>();
  readonly #probePause: Alarm;
  #isProbeDue = false;

  constructor(clock: Clock, listener: PresenceListener) {
    this.#clock = clock;
    this.#listener = listener;
    this.#probePause = new Alarm(clock, () => this.#isProbeDue && this.probe());
  }

  get size(): number {
    return this.#windows.size;
  }

  has(window: string): boolean {
    return this.#windows.has(window);
  }

  connections(): PeerConnection[] {
    return [...this.#windows.values()].map(({ caller }) => caller);
  }

  /** If the window is already present, it has reconnected, and its new stream replaces the old one. */
  join(window: string, caller: PeerConnection, stream: Stream): void {
    const old = this.#windows.get(window);
    if (old && old.caller.device.id !== caller.device.id) throw refusals.garbled("another device's window");
    this.#windows.set(window, { caller, stream });
    if (old) {
      old.cancelLeave?.();
      if (old.caller === caller) old.stream.end();
      else old.caller.connection.close();
    } else {
      this.#listener.joined(window, caller.device);
    }
    this.probe(window);
  }

  leave(window: string, stream: Stream, how: 'closed' | 'disconnected'): void {
    const joined = this.#windows.get(window);
    if (joined?.stream !== stream) return;
    const remove = (): void => {
      this.#windows.delete(window);
      this.#listener.left(window);
      this.probe();
    };
    const graceMs = how === 'closed' ? 0 : joined.caller.role.reconnectGraceMs;
    if (graceMs === 0) remove();
    else joined.cancelLeave = this.#clock.after(graceMs, remove);
  }

  close(): void {
    this.#probePause.clear();
    for (const { cancelLeave } of this.#windows.values()) cancelLeave?.();
    this.#windows.clear();
  }

  /** Pings the windows, since a laptop that goes to sleep leaves its socket half open and only a ping reveals that. */
  probe(except?: string): void {
    this.#isProbeDue = this.#probePause.pending;
    if (this.#isProbeDue) return;
    const others = [...this.#windows].filter(([window]) => window !== except);
    for (const [, { caller }] of others) caller.probe();
    if (others.length > 0) this.#probePause.set(PROBE_INTERVAL_MS);
  }
}
