// Seeded randomness. This module replaces the process's own sources, so import it before Yjs binds to them.

export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** In [0, 1). A Weyl sequence through an integer hash. */
  next(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }

  between(low: number, high: number): number {
    return low + Math.floor(this.next() * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(items: readonly T[]): T | undefined {
    return items[this.between(0, items.length - 1)];
  }
}

let ambient = new Dice(0);

/** Seeds `Math.random` and `getRandomValues`. Ids, Yjs client ids and jitter come from them, and decide ties. */
export function seedEverything(seed: number): void {
  ambient = new Dice(~seed);
}

Math.random = (): number => ambient.next();
crypto.getRandomValues = <T extends ArrayBufferView>(view: T): T => {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  for (let index = 0; index < bytes.length; index++) bytes[index] = ambient.between(0, 255);
  return view;
};
