// The controls document: which windows are present, their keyboard claims, and requests on their way to the engine.

import { idSchema } from '@belay/wire';
import * as Y from 'yjs';
import * as z from 'zod/mini';
import { type Device, deviceSchema } from '../transcript/entry.ts';
import { applyWhole, capture } from '../yjs-updates.ts';
import type { ControlRequest } from './requests.ts';

/** A window's keyboard claim and the id of its draft. A claim of 0 means no claim, as for `--once`. */
const claimSchema = z.object({ claim: z.int().check(z.gte(0), z.lte(2 ** 48)), draft: idSchema });
type KeyboardClaim = z.infer<typeof claimSchema>;

export interface Present extends KeyboardClaim {
  readonly window: string;
  readonly device: Device;
}

export class Controls {
  readonly doc: Y.Doc = new Y.Doc();
  /** Only the engine writes these two maps. `carried` has the highest claim from earlier generations. */
  readonly #present: Y.Map<Device> = this.doc.getMap('present');
  readonly #carried: Y.Map<number> = this.doc.getMap('carried');
  /** Each window writes its own entry in `seats`, and any window may append a request. */
  readonly #claims: Y.Map<KeyboardClaim> = this.doc.getMap('seats');
  readonly #requests: Y.Array<unknown> = this.doc.getArray('requests');

  /** Starts a new generation of the document, with the state that must survive from the previous one. */
  static begin(highestClaim: number, present: Iterable<Present>): Controls {
    const controls = new Controls();
    controls.doc.transact(() => {
      controls.#carried.set('claim', highestClaim);
      for (const { window, device, ...claim } of present) {
        controls.addWindow(window, device);
        if (claim.draft) controls.setClaim(window, claim);
      }
    });
    return controls;
  }

  /** Lists the connected windows, including those that have not written a claim yet. */
  present(): Present[] {
    return [...this.#present].map(([window, device]) => ({
      window,
      device: deviceSchema.parse(device),
      ...(this.getClaim(window) ?? { claim: 0, draft: '' }),
    }));
  }

  getClaim(window: string): KeyboardClaim | undefined {
    return claimSchema.safeParse(this.#claims.get(window)).data;
  }

  /** Returns the highest claim ever made, including those of windows that have left. */
  highestClaim(): number {
    const claims = [...this.#claims.keys()].map((window) => this.getClaim(window)?.claim ?? 0);
    return Math.max(this.#carried.get('claim') ?? 0, ...claims);
  }

  setClaim(window: string, claim: KeyboardClaim): void {
    this.#claims.set(window, claim);
  }

  request(requests: readonly ControlRequest[]): void {
    this.#requests.push([...requests]);
  }

  addWindow(window: string, device: Device): void {
    this.#present.set(window, { id: device.id, name: device.name });
  }

  removeWindow(window: string): void {
    this.#present.delete(window);
  }

  /**
   * Applies a window's update on the engine. Requests are removed in the same transaction, so they never reach another
   * window and are always attributed to the connection that sent them. After a throw, replace the document.
   */
  applyWindowUpdate(
    window: string,
    update: Uint8Array,
  ): { readonly requests: unknown[]; readonly merged: Uint8Array | undefined } {
    let requests: unknown[] = [];
    const merged = capture(this.doc, (transaction) => {
      applyWhole(this.doc, update);
      for (const [type, keys] of transaction.changed as Map<unknown, Set<string | null>>) {
        const isOwnClaim = type === this.#claims && keys.size === 1 && keys.has(window) && this.getClaim(window);
        if (!isOwnClaim && type !== this.#requests) throw new Error('a change to controls that are not its own');
      }
      requests = this.#requests.toArray();
      this.#requests.delete(0, requests.length);
    });
    return { requests, merged };
  }
}
