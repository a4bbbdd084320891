// Runs a fuzz target with a limit on memory and on the time that each input takes. A failure names its seed.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cpuMs, total } from '../../bench/process-usage.ts';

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
  'shell-patches': 300,
  'hook-output': 300,
  'past-sessions': 100,
  'mcp-config': 200,
} as const;

export interface FuzzJob {
  readonly name: string;
  readonly seeds: readonly number[];
  readonly scratch: string;
}

export interface FuzzReport {
  readonly outcomes: Record<string, number>;
  readonly failures: string[];
}

/** The seed that is about to be tried, or the report after the last. */
export type FuzzProgress = number | FuzzReport;

export const seedRange = (first: number, length: number): number[] => Array.from({ length }, (_, at) => first + at);

/** Uses a process, because V8 can crash when threads that have each stripped types with WebAssembly come and go. */
export async function fuzz(name: string, seeds: readonly number[]): Promise<FuzzReport> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'belay-fuzz-')));
  const worker = fork(new URL('worker.ts', import.meta.url), {
    execArgv: ['--no-warnings', `--max-old-space-size=${HEAP_MIB}`],
  });
  const exited = once(worker, 'close');
  const usedMs = (): number => total([worker.pid ?? 0], cpuMs);
  let [seed, since, ending] = [0, 0, ''];
  let report: FuzzReport | undefined;
  worker.on('message', (message: FuzzProgress) => {
    if (typeof message === 'number') [seed, since] = [message, usedMs()];
    else report = message;
    if (report) worker.kill('SIGKILL');
  });
  const watch = setInterval(() => {
    if (!seed || usedMs() - since <= STUCK_MS) return;
    ending = `stuck for ${STUCK_MS} ms`;
    worker.kill('SIGKILL');
  }, WATCH_MS);
  worker.send({ name, seeds, scratch } satisfies FuzzJob);
  try {
    const [status, signal] = await exited;
    ending ||= `the worker exited with ${signal ?? status}, and no report`;
    return report ?? { outcomes: {}, failures: [`${name}, seed ${seed}: ${ending}`] };
  } finally {
    clearInterval(watch);
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
