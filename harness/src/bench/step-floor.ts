// Times, with none of belay's code, the work that its promises require of every step that runs a command.
import { execFile } from 'node:child_process';
import { closeSync, fsyncSync, lstatSync, openSync, readdirSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Machine } from '../machine.ts';
import { copyOwnRepository } from './repository.ts';
import { type Figure, Samples } from './scenario.ts';

const RUNS = 50;
/** The reply, the guard's decision, the call's start, its result and its receipt. */
const SYNCED_WRITES = 5;
const COMMAND = ['bash', '--norc', '-c', 'seq 1000 1399'];
/** Far less than a real sandbox, which has a mount for each toolchain and each protected path. */
const SMALLEST_SANDBOX = 'bwrap --unshare-user --unshare-ipc --ro-bind / / --dev /dev'.split(' ');

export async function measureStepFloor({ root, workspace, env }: Machine): Promise<Figure[]> {
  copyOwnRepository(workspace);
  const paths = readdirSync(workspace, { recursive: true, encoding: 'utf8' })
    .filter((name) => !name.startsWith('.git/'))
    .map((name) => join(workspace, name));
  const log = openSync(join(root, 'synced'), 'w');
  const run = ([program = '', ...args]: readonly string[]): Promise<unknown> =>
    promisify(execFile)(program, args, { cwd: workspace, env });
  const parts: Record<string, () => unknown> = {
    'floor: the command, started from Node': () => run(COMMAND),
    'floor: the same in the smallest sandbox (X1)': () => run([...SMALLEST_SANDBOX, ...COMMAND]),
    'floor: starting a watcher for it (E3)': () => run(['/bin/sh', '-c', ':']),
    'floor: the timestamps of every file and folder, before and after (W2)'(): void {
      for (const path of [...paths, ...paths]) lstatSync(path);
    },
    [`floor: ${SYNCED_WRITES} synced writes (E2, E3)`](): void {
      for (let count = 0; count < SYNCED_WRITES; count++) {
        writeSync(log, Buffer.alloc(4096), 0, 4096, 0);
        fsyncSync(log);
      }
    },
  };
  const samples = new Samples();
  try {
    for (let count = 0; count < RUNS; count++) {
      for (const [name, work] of Object.entries(parts)) {
        const began = performance.now();
        await work();
        samples.add(name, 'ms', performance.now() - began);
      }
    }
  } finally {
    closeSync(log);
  }
  return samples.figures();
}
