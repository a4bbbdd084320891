// `nx run harness:browsers`: the page's tests in WebKit and Firefox, which are too slow for `npm test`.
import { defineConfig } from 'vitest/config';
import { BROWSER_PROGRAMS } from '../programs/catalogue.ts';
import { testPrograms } from '../programs/plugin.ts';

export default defineConfig({
  plugins: [testPrograms(BROWSER_PROGRAMS)],
  test: {
    dir: import.meta.dirname,
    include: ['*.trial.ts'],
    reporters: ['verbose'],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    maxWorkers: 1,
  },
});
