// Runs a fuzz target with a limit on memory and on the time that each input takes. A failure names its seed.
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';

const HEAP_MIB = 256;
/** The limit for one input. It counts CPU time rather than elapsed time, so a busy machine causes no failures. */
const STUCK_MS = 5_000;
const WATCH_MS = 100;

/** The name of each file in `targets/`, with the number of seeds that the quick run tries. */
export const TARGETS = {
  frames: 1_000,
  requests: 1_000,
  controls: 25,
  handshakes: 100,
  room: 50,
  policy: 60,
  commands: 200,
  paths: 500,
  patches: 40,
  moves: 20,
  'model-patches': 200,
  'terminal-output': 100,
  'think-tags': 200,
  'front-matter': 100,
  settings: 60,
  'tool-schemas': 300,
  forms: 300,
  segments: 200,
  'share-links': 100,
} as const;

export interface FuzzJob {
  readonly name: string;
  readonly seeds: readonly number[];
  readonly scratch: string;
  /** Shared memory that holds the seed being tried, or 0 before the first. */
  readonly current: Int32Array;
}

export interface FuzzReport {
  readonly outcomes: Record<string, number>;
  readonly failures: string[];
}

export const seedRange = (first: number, length: number): number[] => Array.from({ length }, (_, at) => first + at);

/** Run only one target at a time in a process, because CPU time is measured for the whole process. */
export async function fuzz(name: string, seeds: readonly number[]): Promise<FuzzReport> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'belay-fuzz-')));
  const current = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const worker = new Worker(new URL('worker.ts', import.meta.url), {
    workerData: { name, seeds, scratch, current } satisfies FuzzJob,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB, stackSizeMb: 1 },
    execArgv: ['--no-warnings'],
  });
  let [seed, since] = [0, process.cpuUsage()];
  const watch = setInterval(() => {
    if (Atomics.load(current, 0) !== seed) [seed, since] = [Atomics.load(current, 0), process.cpuUsage()];
    const { user, system } = process.cpuUsage(since);
    if (seed && (user + system) / 1000 > STUCK_MS) worker.emit('error', new Error(`stuck for ${STUCK_MS} ms`));
  }, WATCH_MS);
  worker.on(
    'exit',
    () => worker.listenerCount('message') > 0 && worker.emit('error', new Error('the worker exited without a report')),
  );
  try {
    return (await once(worker, 'message'))[0];
  } catch (error) {
    return { outcomes: {}, failures: [`${name}, seed ${Atomics.load(current, 0)}: ${(error as Error).stack}`] };
  } finally {
    clearInterval(watch);
    await worker.terminate();
    rmSync(scratch, { recursive: true, force: true });
  }
}
