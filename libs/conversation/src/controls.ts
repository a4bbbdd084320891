// One generation of the controls: who is present, who claims the keyboard, and requests on their way to the engine.
import * as Y from 'yjs';
import * as z from 'zod/mini';
import { type Device, deviceSchema } from './entry.ts';
import { idSchema } from './id.ts';
import type { ControlRequest } from './request.ts';
import { applyWhole, capture } from './updates.ts';

/** What a window says of itself. A claim of 0 is none, as for `--once`. */
const seatSchema = z.object({ claim: z.int().check(z.gte(0), z.lte(2 ** 48)), draft: idSchema });
export type Seat = z.infer<typeof seatSchema>;

export interface Present extends Seat {
  readonly window: string;
  readonly device: Device;
}

export class Controls {
  readonly doc: Y.Doc = new Y.Doc();
  /** Written by the engine, which alone knows which connections are alive. */
  readonly #present: Y.Map<Device> = this.doc.getMap('present');
  readonly #carried: Y.Map<number> = this.doc.getMap('carried');
  /** Written by windows: each its own seat, and any of them a request. */
  readonly #seats: Y.Map<Seat> = this.doc.getMap('seats');
  readonly #requests: Y.Array<unknown> = this.doc.getArray('requests');

  /** A new generation, with what must outlive the last. */
  static begin(highestClaim: number, present: Iterable<Present>): Controls {
    const controls = new Controls();
    controls.doc.transact(() => {
      controls.#carried.set('claim', highestClaim);
      for (const { window, device, ...seat } of present) {
        controls.arrive(window, device);
        if (seat.draft) controls.sit(window, seat);
      }
    });
    return controls;
  }

  /** Windows that are here, whether or not they have taken a seat yet. */
  present(): Present[] {
    return [...this.#present].map(([window, device]) => ({
      window,
      device: deviceSchema.parse(device),
      ...(this.seat(window) ?? { claim: 0, draft: '' }),
    }));
  }

  seat(window: string): Seat | undefined {
    return seatSchema.safeParse(this.#seats.get(window)).data;
  }

  /** Of every claim ever made, present or not. */
  highestClaim(): number {
    const claims = [...this.#seats.keys()].map((window) => this.seat(window)?.claim ?? 0);
    return Math.max(this.#carried.get('claim') ?? 0, ...claims);
  }

  sit(window: string, seat: Seat): void {
    this.#seats.set(window, seat);
  }

  request(requests: readonly ControlRequest[]): void {
    this.#requests.push([...requests]);
  }

  arrive(window: string, device: Device): void {
    this.#present.set(window, { id: device.id, name: device.name });
  }

  leave(window: string): void {
    this.#present.delete(window);
  }

  /**
   * The engine's way in for a window's update. It takes the requests out in the same transaction, so they never reach
   * another window and count only from their own connection. After a throw the generation must be replaced.
   */
  admit(window: string, update: Uint8Array): { readonly requests: unknown[]; readonly merged: Uint8Array | undefined } {
    let requests: unknown[] = [];
    const merged = capture(this.doc, (transaction) => {
      applyWhole(this.doc, update);
      for (const [type, keys] of transaction.changed as Map<unknown, Set<string | null>>) {
        const ownSeat = type === this.#seats && keys.size === 1 && keys.has(window) && this.seat(window);
        if (!ownSeat && type !== this.#requests) throw new Error('a change to controls that are not its own');
      }
      requests = this.#requests.toArray();
      this.#requests.delete(0, requests.length);
    });
    return { requests, merged };
  }
}
