// Runs the simulation: `[--seeds N] [--from N] [--kept] [--moves] [--trace] [--plant BUG]`.
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import './random.ts';
import { BUGS, getInvariant, plant } from './planted.ts';

const { values } = parseArgs({
  options: {
    seeds: { type: 'string', default: '10000' },
    from: { type: 'string', default: '1' },
    kept: { type: 'boolean' },
    moves: { type: 'boolean' },
    trace: { type: 'boolean' },
    plant: { type: 'string' },
  },
});
if (values.plant) {
  const bug = BUGS[values.plant];
  if (!bug) throw new Error(`There is no such bug: plant one of ${Object.keys(BUGS).join(', ')}.`);
  plant(bug);
}
const hasMoves = values.moves || values.plant?.startsWith('owners') || values.plant?.endsWith(':moved');
const simulate = hasMoves
  ? (await import('./simulate-moves.ts')).simulateMoves
  : (await import('./simulate.ts')).simulate;
/** Seeds that have ever failed. They are run with every test. */
const KEPT = new URL(hasMoves ? 'kept-move-seeds.json' : 'kept-seeds.json', import.meta.url);

const kept: number[] = JSON.parse(readFileSync(KEPT, 'utf8'));
const seeds = values.kept ? kept : Array.from({ length: Number(values.seeds) }, (_, at) => Number(values.from) + at);
const failed: number[] = [];
let ran = 0;
for (const seed of seeds) {
  const failures = await simulate(seed, values.trace ? console.log : () => {});
  ran++;
  for (const { broken, detail } of failures) console.log(`seed ${seed} breaks ${broken}: ${detail}`);
  if (failures.length > 0) failed.push(seed);
  if (failures.some(({ broken }) => broken === getInvariant(values.plant ?? ''))) break;
}
console.log(`${ran - failed.length} of ${ran} seeds held`);
if (failed.some((seed) => !kept.includes(seed)) && !values.plant) {
  writeFileSync(KEPT, `${JSON.stringify([...new Set([...kept, ...failed])].sort((a, b) => a - b))}\n`);
}
process.exitCode = failed.length > 0 ? 1 : 0;
