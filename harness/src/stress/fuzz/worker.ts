// The process that tries a list of seeds on one target. The runner ends it if an input gets stuck.
import { once } from 'node:events';
import { inspect } from 'node:util';
import { seedEverything } from '../../simulation/random.ts';
import { Mangler } from './mangler.ts';
import type { FuzzJob, FuzzProgress, FuzzReport } from './runner.ts';
import type { Target } from './target.ts';

const tell = (progress: FuzzProgress): Promise<unknown> => new Promise((sent) => process.send?.(progress, sent));

const { name, seeds, scratch }: FuzzJob = (await once(process, 'message'))[0];
const { target }: { target: Target } = await import(`./targets/${name}.ts`);
const attempt = await target(scratch);
const report: FuzzReport = { outcomes: {}, failures: [] };
for (const seed of seeds) {
  await tell(seed);
  seedEverything(seed);
  try {
    const outcome = await attempt(new Mangler(seed));
    report.outcomes[outcome] = (report.outcomes[outcome] ?? 0) + 1;
  } catch (error) {
    report.failures.push(`${name}, seed ${seed}: ${inspect(error).slice(0, 700)}`);
  }
}
await tell(report);
