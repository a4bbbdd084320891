// The worker thread that tries a list of seeds on one target. The runner terminates it if an input gets stuck.
import { inspect } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';
import { seedEverything } from '../../simulation/random.ts';
import { Mangler } from './mangler.ts';
import type { FuzzJob, FuzzReport } from './runner.ts';
import type { Target } from './target.ts';

const { name, seeds, scratch, current }: FuzzJob = workerData;
const { target }: { target: Target } = await import(`./targets/${name}.ts`);
const attempt = await target(scratch);
const report: FuzzReport = { outcomes: {}, failures: [] };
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
