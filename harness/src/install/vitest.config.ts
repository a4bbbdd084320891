// The install checks, which need the npm registry and so are not part of `npm test`.
import { defineConfig } from 'vitest/config';
import { testPrograms } from '../programs/plugin.ts';

export default defineConfig({
  plugins: [testPrograms()],
  test: {
    dir: import.meta.dirname,
    include: ['*.trial.ts'],
    reporters: ['verbose'],
    testTimeout: 300_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
