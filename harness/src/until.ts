// Waits on a condition, so that no test has to sleep.
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 10;
const DEADLINE_MS = 30_000;

/** Polls `probe` and resolves with its first truthy value. `wanted` describes the condition if the wait times out. */
export async function until<T>(
  probe: () => T | Promise<T>,
  wanted: () => string = () => String(probe),
): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + DEADLINE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${wanted()}`);
}

export function containsText(text: string, wanted: string | RegExp): boolean {
  return typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text);
}
