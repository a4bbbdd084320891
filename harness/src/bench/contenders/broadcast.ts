// The interface for comparisons that broadcast one reply to many windows. The windows are headless and run in the
// benchmark's process, so that a thousand of them fit.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Participant } from '../comparison.ts';
import { lengthAt, type Reply } from '../model/reply.ts';
import type { Testbed } from '../testbed.ts';
import type { NetworkProxy } from './contender.ts';

const DEADLINE_MS = 120_000;

interface BroadcastOptions {
  readonly windows: number;
  /** Whether the windows connect through a proxy that counts bytes, which adds a hop. */
  readonly metered?: boolean;
}

export interface Broadcast {
  readonly relayPid: number;
  readonly proxy?: NetworkProxy;
  /** Streams the reply, and returns every token's delay from the model to every window. */
  play(reply: Reply): Promise<number[]>;
}

export interface BroadcastContender extends Participant {
  connect(testbed: Testbed, options: BroadcastOptions): Promise<Broadcast>;
}

/** Records when each token of one reply reached one window. */
export class Arrivals {
  /** Resolves once the reply is complete, with the `performance.now()` at which each token arrived. */
  readonly complete: Promise<readonly number[]>;
  readonly #times: number[] = [];
  readonly #tokens: number;
  #finish: (times: readonly number[]) => void = () => {};

  constructor({ tokens }: Reply) {
    this.#tokens = tokens.length;
    this.complete = new Promise((resolve) => {
      this.#finish = resolve;
    });
  }

  /** Records that the window now has this many characters of the reply. */
  recordLength(length: number): void {
    const now = performance.now();
    while (lengthAt(this.#times.length + 1) <= length) this.#times.push(now);
    if (this.#times.length >= this.#tokens) this.#finish(this.#times);
  }
}

/** `sentAt` is called only once every window has the whole reply. */
export async function tokenDelays(arrivals: readonly Arrivals[], sentAt: () => readonly number[]): Promise<number[]> {
  const late = sleep(DEADLINE_MS, undefined, { ref: false });
  const times = await Promise.race([Promise.all(arrivals.map(({ complete }) => complete)), late]);
  if (!times) throw new Error(`The reply had not reached every window in ${DEADLINE_MS / 1000} s.`);
  return times.flatMap((each) => each.map((at, token) => at - (sentAt()[token] ?? Number.NaN)));
}
