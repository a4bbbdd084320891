// The opt-in run of real agents. Its files are not named *.test.ts, so `npm test` leaves them out.
import { defineConfig } from 'vitest/config';

export default defineConfig({ test: { dir: import.meta.dirname, include: ['*.trial.ts'], testTimeout: 300_000 } });
