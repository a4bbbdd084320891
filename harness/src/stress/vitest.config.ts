// `nx run harness:abuse`: the long stress tests, one file at a time. `npm test` leaves them out.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['harness/src/stress/**/*.trial.ts'],
    testTimeout: 45 * 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    fileParallelism: false,
    disableConsoleIntercept: true,
  },
});
