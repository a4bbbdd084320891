// Makes small random changes to valid input. Purely random input would seldom get past a parser's first check.
import { concat } from '@belay/wire';
import { Dice } from '../../simulation/random.ts';

const VARINTS = [[0], [1], [0x7f], [0xff, 0xff, 0x03], [0xff, 0xff, 0xff, 0xff, 0x0f], [...Array(7).fill(0xff), 0x0f]];
const ODD_VALUES: readonly unknown[] = [
  ...[null, undefined, true, 0, -1, 0.5, 2 ** 31, 2 ** 53 - 1, [], [[]], {}, { toString: 1 }, { length: 1e9 }],
  ...['', ' ', '0', '.', '..', '\0', '\ud800', '\x1b[2J', '__proto__', 'constructor', '%', 'a'.repeat(5_000)],
];
/** Long enough to expose a quadratic or recursive parser, and still under the size limit of a policy file. */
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

  bytes(valid: Uint8Array): Uint8Array<ArrayBuffer> {
    const at = this.between(0, valid.length);
    const [patch, removed] = this.oneOf<() => [Uint8Array, number]>([
      () => [Uint8Array.of((valid[at] ?? 0) ^ (1 << this.between(0, 7))), 1],
      () => [Uint8Array.of(this.between(0, 12)), 1],
      () => [Uint8Array.from(this.oneOf(VARINTS)), 1],
      () => [this.noise(this.between(0, 8)), this.between(0, 8)],
      () => [valid.subarray(this.between(0, at), at), 0],
      () => [new Uint8Array(), valid.length],
    ])();
    const mutated = new Uint8Array(concat([valid.subarray(0, at), patch, valid.subarray(at + removed)]));
    return this.chance(0.3) ? this.bytes(mutated) : mutated;
  }

  /** Inserts some of `pieces`, which are strings that have a meaning to the parser. */
  text(valid: string, pieces: readonly string[]): string {
    const at = this.between(0, valid.length);
    const patch = this.several(3, () => this.oneOf(pieces)).join('');
    const times = this.chance(0.02) ? STRETCH_LENGTH / patch.length : 1;
    const mutated = valid.slice(0, at) + patch.repeat(times) + valid.slice(at + this.oneOf([0, 0, 1, 10]));
    return times === 1 && this.chance(0.5) ? this.text(mutated, pieces) : mutated;
  }

  /** Cuts the text at a few places, as a stream might. */
  split(text: string): string[] {
    const cuts = this.several(8, () => this.between(0, text.length)).sort((a, b) => a - b);
    return [0, ...cuts].map((start, at) => text.slice(start, cuts[at]));
  }

  /** Replaces a few values of an object, and gives the result as it would arrive in JSON. */
  json(valid: object): Record<string, unknown> {
    const mutated = { ...valid };
    for (let left = this.between(1, 3); left > 0; left--) {
      const key = this.oneOf(Object.keys(valid));
      Reflect.set(mutated, key, this.fields(Reflect.get(mutated, key)));
    }
    return JSON.parse(JSON.stringify(mutated));
  }

  /** Replaces one value, at any depth. */
  fields<T>(valid: T): T {
    const keys = typeof valid === 'object' && valid && !(valid instanceof Uint8Array) ? Object.keys(valid) : [];
    if (keys.length === 0 || this.chance(0.1)) {
      const sameType = ODD_VALUES.filter((odd) => typeof odd === typeof valid);
      return this.oneOf(this.chance(0.7) ? sameType : ODD_VALUES) as T;
    }
    const key = this.oneOf(keys) as keyof T;
    return Object.assign(structuredClone(valid) as object, { [key]: this.fields(valid[key]) }) as T;
  }
}
