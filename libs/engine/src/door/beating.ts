// Hashing, syncing or waiting behind another window can take longer than a window will bear silence.
import { Alarm } from '@belay/wire';
import type { Call } from './method.ts';

const BEAT_MS = 1_000;

/** Shows signs of life while the work lasts, and calls `also` with each. */
export async function beating<T>({ engine, visitor }: Call, work: () => Promise<T>, also?: () => void): Promise<T> {
  const beat: Alarm = new Alarm(engine.options.clock, () => {
    visitor.connection.beat();
    also?.();
    beat.set(BEAT_MS);
  });
  beat.set(BEAT_MS);
  try {
    return await work();
  } finally {
    beat.clear();
  }
}
