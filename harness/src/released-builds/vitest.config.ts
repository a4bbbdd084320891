// `nx run harness:releases`: this build with the real builds of earlier releases, which need git history to make.
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { testPrograms } from '../programs/plugin.ts';

export default defineConfig({
  plugins: [testPrograms()],
  test: {
    dir: import.meta.dirname,
    include: ['*.trial.ts'],
    globalSetup: join(import.meta.dirname, 'releases.ts'),
    reporters: ['verbose'],
    testTimeout: 300_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    maxWorkers: 1,
  },
});
