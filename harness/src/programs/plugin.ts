// A vitest plugin that fetches the programs that the tests drive. A missing program skips its tests, which fails in CI.
import { join } from 'node:path';
import type { Plugin } from 'vitest/config';
import { PROGRAMS } from './catalogue.ts';
import { fetchPrograms } from './fetch.ts';
import { need } from './need.ts';
import { SkipReporter } from './skip-reporter.ts';

export function testPrograms(programs: object = {}): Plugin {
  return {
    name: 'test-programs',
    config: () => ({
      test: {
        setupFiles: [join(import.meta.dirname, 'test-setup.ts')],
        tags: Object.keys(PROGRAMS).map((name) => ({ name })),
      },
    }),
    configureVitest({ vitest }): void {
      fetchPrograms(Object.keys(programs));
      // Every turn runs git, so the run stops here if git is missing.
      if ('git' in programs) need('git');
      // A reporter in the config would be replaced by one that is chosen on the command line, so it is added here.
      vitest.config.reporters.push(new SkipReporter(vitest));
    },
  };
}
