// The window for bulk traffic, on a modelled link whose delay is its round trip or its queue, whichever is longer.
import { expect, test } from 'vitest';
import { CongestionWindow, MAX_WINDOW_BYTES } from './congestion-window.ts';

/** Returns the longest delay. */
function transfer(window: CongestionWindow, roundTripMs: number, bytesPerMs: number) {
  let longest = 0;
  for (let credits = 0; credits < 20_000; credits++) {
    const delay = Math.max(roundTripMs, window.size / bytesPerMs);
    longest = Math.max(longest, delay);
    window.adjust(2048, delay, window.size);
  }
  return longest;
}

test('T1: a transfer is fast again after the round trip has risen', () => {
  const window = new CongestionWindow();
  transfer(window, 10, 100_000);
  transfer(window, 300, 100_000);
  expect(window.size).toBe(MAX_WINDOW_BYTES);
});

test('T1: a transfer that fills a slow link does not take its own queue for the round trip', () => {
  const window = new CongestionWindow();
  transfer(window, 10, 100_000);
  transfer(window, 10, 8);
  // The smallest window alone takes 512 ms on this link.
  expect(transfer(window, 10, 8)).toBeLessThan(1000);
});
