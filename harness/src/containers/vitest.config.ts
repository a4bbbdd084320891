// The container scenarios. They spend most of their time waiting for timeouts, so a few run in parallel.
import { defineConfig } from 'vitest/config';
import { testPrograms } from '../programs/plugin.ts';

export default defineConfig({
  plugins: [testPrograms()],
  test: {
    dir: import.meta.dirname,
    include: ['scenarios/*.test.ts'],
    reporters: ['verbose'],
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
    maxWorkers: 3,
    // Loading testcontainers takes a second, and no scenario has module-level state.
    isolate: false,
  },
});
