// Gives a vitest run the programs that it drives. What cannot be fetched skips its tests, which in CI is a failure.
import { join } from 'node:path';
import type { Plugin } from 'vitest/config';
import { PROGRAMS } from './catalogue.ts';
import { fetchPrograms } from './fetch.ts';
import { need } from './need.ts';
import { SkipReporter } from './skips.ts';

export function testPrograms(programs: object = {}): Plugin {
  return {
    name: 'test-programs',
    config: () => ({
      test: {
        setupFiles: [join(import.meta.dirname, 'setup.ts')],
        tags: Object.keys(PROGRAMS).map((name) => ({ name })),
      },
    }),
    configureVitest({ vitest }): void {
      fetchPrograms(Object.keys(programs));
      // Every turn runs git, so without it little would be left to test.
      if ('git' in programs) need('git');
      // Added here, it also runs beside a reporter that is chosen on the command line.
      vitest.config.reporters.push(new SkipReporter(vitest));
    },
  };
}
