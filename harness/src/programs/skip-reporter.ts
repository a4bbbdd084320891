// Lists the tests that were skipped, by reason, and in CI fails the run for them.
import type { Reporter, TestCase, TestModule, Vitest } from 'vitest/node';

export class SkipReporter implements Reporter {
  readonly #vitest: Vitest;

  constructor(vitest: Vitest) {
    this.#vitest = vitest;
  }

  onTestRunEnd(modules: readonly TestModule[]): void {
    const { config, logger } = this.#vitest;
    // vitest also calls a test skipped when `-t` leaves it out.
    const skipped = modules
      .flatMap((module) => [...module.children.allTests('skipped')])
      .filter((test) => config.testNamePattern?.test(test.fullName) ?? true);
    for (const [reason, tests] of Map.groupBy(skipped, getSkipReason)) {
      const files = Map.groupBy(tests, (test) => test.module.relativeModuleId);
      logger.log(`Skipped, because ${reason}`);
      for (const [file, { length }] of files) logger.log(`  ${length} in ${file}`);
    }

    if (process.env.CI !== 'true') return;
    const allowed = process.env.BELAY_ALLOWED_SKIPS;
    const forbidden = skipped.filter((test) => !allowed || !new RegExp(allowed).test(test.fullName));
    for (const test of forbidden)
      logger.error(`In CI a skip fails: ${test.module.relativeModuleId} > ${test.fullName}`);
    if (forbidden.length > 0) process.exitCode = 1;
  }
}

function getSkipReason(test: TestCase): string {
  const result = test.result();
  return (result.state === 'skipped' && result.note) || 'a condition in the test file is not met';
}
