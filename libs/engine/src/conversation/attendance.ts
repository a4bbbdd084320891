// Which windows are present in a conversation. Only a connection that answers counts.
import type { Device } from '@belay/conversation';
import { Alarm, type Cancel, type Clock, type Peer, refusals, type Stream } from '@belay/wire';
import type { Visitor } from '../door/visitor.ts';

/** A remote window that is cut off has this long to redial before it loses its place, and with it the keyboard. */
const GRACE_MS = { ssh: 3_000, relay: 1_000 };
const PROBE_SPACING_MS = 1_000;

export interface AttendanceListener {
  arrived(window: string, device: Device): void;
  left(window: string): void;
}

interface Place {
  readonly visitor: Visitor;
  readonly stream: Stream;
  leaving?: Cancel;
}

export class Attendance {
  /** How the window came whose environment the conversation has. */
  opener: Peer['via'] = 'local';
  readonly #clock: Clock;
  readonly #listener: AttendanceListener;
  readonly #places = new Map<string, Place>();
  readonly #pause: Alarm;
  #probeDue = false;

  constructor(clock: Clock, listener: AttendanceListener) {
    this.#clock = clock;
    this.#listener = listener;
    this.#pause = new Alarm(clock, () => this.#probeDue && this.probe());
  }

  get size(): number {
    return this.#places.size;
  }

  has(window: string): boolean {
    return this.#places.has(window);
  }

  visitors(): Visitor[] {
    return [...this.#places.values()].map((place) => place.visitor);
  }

  /** A window that is already here has redialled, and its new stream replaces the old. */
  enter(window: string, visitor: Visitor, stream: Stream): void {
    const old = this.#places.get(window);
    if (old && old.visitor.peer.device.id !== visitor.peer.device.id) throw refusals.garbled("another device's window");
    this.#places.set(window, { visitor, stream });
    if (old) {
      old.leaving?.();
      if (old.visitor === visitor) old.stream.end();
      else old.visitor.connection.close();
    } else {
      this.#listener.arrived(window, visitor.peer.device);
    }
    this.probe(window);
  }

  exit(window: string, stream: Stream, how: 'closed' | 'cut off'): void {
    const place = this.#places.get(window);
    if (place?.stream !== stream) return;
    const leave = (): void => {
      this.#places.delete(window);
      this.#listener.left(window);
      this.probe();
    };
    const { via } = place.visitor.peer;
    if (how === 'closed' || via === 'local') leave();
    else place.leaving = this.#clock.after(GRACE_MS[via], leave);
  }

  close(): void {
    this.#pause.clear();
    for (const place of this.#places.values()) place.leaving?.();
    this.#places.clear();
  }

  /** A closed lid leaves a socket half open, and only a question shows it. */
  probe(except?: string): void {
    this.#probeDue = this.#pause.pending;
    if (this.#probeDue) return;
    const others = [...this.#places].filter(([window]) => window !== except);
    for (const [, { visitor }] of others) visitor.probe();
    if (others.length > 0) this.#pause.set(PROBE_SPACING_MS);
  }
}
