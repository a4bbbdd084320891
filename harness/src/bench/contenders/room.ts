// Many windows on one reply. They have no screens and live in the benchmark's process, where a thousand can fit.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entrant } from '../contest.ts';
import { lengthAt, type Reply } from '../reply.ts';
import type { Stage } from '../stage.ts';
import type { Link } from './contender.ts';

const DEADLINE_MS = 120_000;

export interface Gathering {
  readonly windows: number;
  /** The windows connect through a link that counts bytes, which adds a hop. */
  readonly metered?: boolean;
}

export interface Room {
  readonly relayPid: number;
  readonly link?: Link;
  /** Resolves with the delay, from the model, of every token at every window. */
  play(reply: Reply): Promise<number[]>;
}

export interface Host extends Entrant {
  gather(stage: Stage, gathering: Gathering): Promise<Room>;
}

/** When each token of one reply reached one window. */
export class Arrivals {
  /** Resolves with each token's `performance.now()`. */
  readonly whole: Promise<readonly number[]>;
  readonly #times: number[] = [];
  readonly #tokens: number;
  #finish: (times: readonly number[]) => void = () => {};

  constructor({ tokens }: Reply) {
    this.#tokens = tokens.length;
    this.whole = new Promise((resolve) => {
      this.#finish = resolve;
    });
  }

  /** The reply's text is now this long. */
  grew(length: number): void {
    const now = performance.now();
    while (lengthAt(this.#times.length + 1) <= length) this.#times.push(now);
    if (this.#times.length >= this.#tokens) this.#finish(this.#times);
  }
}

/** `sentAt` is read once the reply is whole everywhere. */
export async function delaysOf(arrivals: readonly Arrivals[], sentAt: () => readonly number[]): Promise<number[]> {
  const late = sleep(DEADLINE_MS, undefined, { ref: false });
  const times = await Promise.race([Promise.all(arrivals.map(({ whole }) => whole)), late]);
  if (!times) throw new Error(`The reply had not reached every window in ${DEADLINE_MS / 1000} s.`);
  return times.flatMap((each) => each.map((at, token) => at - (sentAt()[token] ?? Number.NaN)));
}
