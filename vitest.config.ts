// One test run over the whole repository. Tests start real processes, so the deadlines allow for a busy machine.
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { SUITE_PROGRAMS } from './harness/src/programs/catalogue.ts';
import { testPrograms } from './harness/src/programs/plugin.ts';

/** Tests that wait or compute for long, or drive a browser. `npm test` leaves them out unless it is given a pattern. */
const SLOW = [
  'harness/src/{web,other-agents}/*.test.ts',
  'harness/src/simulation/many-seeds.test.ts',
  'harness/src/install/{deploy,service}.test.ts',
  'harness/src/relay/hibernation.test.ts',
  'harness/src/journeys/{notes,relay}/*.test.ts',
  'harness/src/journeys/engine/{child-processes,frozen,full-disk}.test.ts',
  'harness/src/journeys/{files/browse-page,ssh/prompts,terminal/older-history}.test.ts',
  'libs/checkpoints/src/store/expiry.test.ts',
];
const { SUITE } = process.env;

/** Short files that compute or wait for long. With no earlier run to go by, vitest starts the shortest files last. */
const LONG = /\/(many-seeds|simulation|hibernation|untrusted-relay|gemini)\.test\.ts$/;

class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (LONG.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((one, other) => rank(one) - rank(other));
  }
}

export default defineConfig({
  plugins: [testPrograms(SUITE_PROGRAMS)],
  test: {
    include: SUITE === 'slow' ? SLOW : ['{apps,libs,harness}/**/*.test.ts'],
    exclude: ['**/node_modules/**', 'harness/src/containers/**', ...(SUITE === 'quick' ? SLOW : [])],
    // Each wait has a deadline of its own, which says what it waited for. These only catch a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    maxWorkers: 3,
    sequence: { sequencer: LongFirst },
  },
});
