// Spoils good input, a little at a time: pure noise would seldom get past a parser's first check.
import { concat } from '@belay/wire';
import { Dice } from '../../simulation/random.ts';

const VARINTS = [[0], [1], [0x7f], [0xff, 0xff, 0x03], [0xff, 0xff, 0xff, 0xff, 0x0f], [...Array(7).fill(0xff), 0x0f]];
const ODD_VALUES: readonly unknown[] = [
  ...[null, undefined, true, 0, -1, 0.5, 2 ** 31, 2 ** 53 - 1, [], [[]], {}, { toString: 1 }, { length: 1e9 }],
  ...['', ' ', '0', '.', '..', '\0', '\ud800', '\x1b[2J', '__proto__', 'constructor', '%', 'a'.repeat(5_000)],
];
/** Enough for a parser that is quadratic, or that recurses, to show it, and under the limit on a policy. */
const STRETCH_LENGTH = 60_000;

export class Mangler extends Dice {
  oneOf<T>(items: readonly T[]): T {
    return this.pick(items) as T;
  }

  several<T>(most: number, make: () => T): T[] {
    return Array.from({ length: this.between(1, most) }, make);
  }

  noise(length: number): Uint8Array<ArrayBuffer> {
    return Uint8Array.from({ length }, () => this.between(0, 255));
  }

  bytes(good: Uint8Array): Uint8Array<ArrayBuffer> {
    const at = this.between(0, good.length);
    const [patch, removed] = this.oneOf<() => [Uint8Array, number]>([
      () => [Uint8Array.of((good[at] ?? 0) ^ (1 << this.between(0, 7))), 1],
      () => [Uint8Array.of(this.between(0, 12)), 1],
      () => [Uint8Array.from(this.oneOf(VARINTS)), 1],
      () => [this.noise(this.between(0, 8)), this.between(0, 8)],
      () => [good.subarray(this.between(0, at), at), 0],
      () => [new Uint8Array(), good.length],
    ])();
    const spoiled = new Uint8Array(concat([good.subarray(0, at), patch, good.subarray(at + removed)]));
    return this.chance(0.3) ? this.bytes(spoiled) : spoiled;
  }

  /** `pieces` are those that mean something to the parser. */
  text(good: string, pieces: readonly string[]): string {
    const at = this.between(0, good.length);
    const patch = this.several(3, () => this.oneOf(pieces)).join('');
    const times = this.chance(0.02) ? STRETCH_LENGTH / patch.length : 1;
    const spoiled = good.slice(0, at) + patch.repeat(times) + good.slice(at + this.oneOf([0, 0, 1, 10]));
    return times === 1 && this.chance(0.5) ? this.text(spoiled, pieces) : spoiled;
  }

  /** One value, at any depth, is replaced. */
  fields<T>(good: T): T {
    const keys = typeof good === 'object' && good && !(good instanceof Uint8Array) ? Object.keys(good) : [];
    if (keys.length === 0 || this.chance(0.1)) {
      const alike = ODD_VALUES.filter((odd) => typeof odd === typeof good);
      return this.oneOf(this.chance(0.7) ? alike : ODD_VALUES) as T;
    }
    const key = this.oneOf(keys) as keyof T;
    return Object.assign(structuredClone(good) as object, { [key]: this.fields(good[key]) }) as T;
  }
}
