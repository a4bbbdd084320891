// One test run over the whole repository. Tests start real processes, so the deadlines allow for a busy machine.
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{apps,libs,harness}/**/*.test.ts'],
    exclude: ['**/node_modules/**', 'harness/src/containers/**'],
    // Each wait has a deadline of its own, which says what it waited for. These only catch a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    maxWorkers: 3,
  },
});
