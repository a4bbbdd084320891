// Tries a run of seeds on one target, in a thread that can be stopped from outside.
import { inspect } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';
import { seedEverything } from '../../simulation/random.ts';
import type { Job, Report } from './fuzz.ts';
import { Mangler } from './mangler.ts';
import type { Target } from './target.ts';

const { name, seeds, scratch, current }: Job = workerData;
const { target }: { target: Target } = await import(`./targets/${name}.ts`);
const attempt = await target(scratch);
const report: Report = { outcomes: {}, failures: [] };
for (const seed of seeds) {
  Atomics.store(current, 0, seed);
  seedEverything(seed);
  try {
    const outcome = await attempt(new Mangler(seed));
    report.outcomes[outcome] = (report.outcomes[outcome] ?? 0) + 1;
  } catch (error) {
    report.failures.push(`${name}, seed ${seed}: ${inspect(error).slice(0, 700)}`);
  }
}
parentPort?.postMessage(report);
