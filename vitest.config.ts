// One test run over the whole repository. Tests start real processes, so the deadlines allow for a busy machine.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{apps,libs,harness}/**/*.test.ts'],
    exclude: ['**/node_modules/**', 'harness/src/containers/**'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    maxWorkers: 3,
  },
});
