// `nx run harness:ollama`: tests against real Ollama. They are not named *.test.ts, so `npm test` leaves them out.
import { defineConfig } from 'vitest/config';
import { MODEL_PROGRAMS } from '../programs/catalogue.ts';
import { testPrograms } from '../programs/plugin.ts';

export default defineConfig({
  plugins: [testPrograms(MODEL_PROGRAMS)],
  test: { dir: import.meta.dirname, include: ['*.trial.ts'], testTimeout: 180_000 },
});
