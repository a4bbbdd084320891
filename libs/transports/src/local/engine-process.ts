// Finds and signals the engine's process, for when it does not answer on its socket. No stored pid is trusted, since
// another process may have it by now: the engine is the one `engine run` that has this BELAY_HOME's lock file open.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { codeOf, engineLock, type Home, isHeld } from '@belay/home';

export interface EngineProcess {
  readonly pid: number;
  /** By a signal such as SIGSTOP. */
  readonly suspended: boolean;
}

const ENGINE_COMMAND = / engine run( --demo)? ?$/;

/** Undefined if there is none, or it cannot be told for certain, as when it is in another container. */
export async function findEngine(home: Home): Promise<EngineProcess | undefined> {
  if (!isHeld(home)) return undefined;
  const found = await (process.platform === 'linux' ? enginesInProc : enginesByLsof)(engineLock(home));
  // Engines that start together all have the file open for a moment.
  return found.length === 1 ? found[0] : undefined;
}

/** Does nothing unless `pid` is still the engine. */
export async function signalEngine(home: Home, pid: number, signal: NodeJS.Signals): Promise<void> {
  if ((await findEngine(home))?.pid !== pid) return;
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

function enginesInProc(lock: string): EngineProcess[] {
  const { dev, ino } = statSync(lock, { bigint: true });
  const isLock = (descriptor: string): boolean => {
    const file = statSync(descriptor, { bigint: true, throwIfNoEntry: false });
    return file?.dev === dev && file.ino === ino;
  };
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    try {
      if (!ENGINE_COMMAND.test(readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' '))) return [];
      if (!readdirSync(`/proc/${pid}/fd`).some((fd) => isLock(`/proc/${pid}/fd/${fd}`))) return [];
      return [{ pid: Number(pid), suspended: /^State:\s+T/m.test(readFileSync(`/proc/${pid}/status`, 'utf8')) }];
    } catch {
      // It has ended, or is another user's.
      return [];
    }
  });
}

/** For macOS, which has no /proc. */
export async function enginesByLsof(lock: string): Promise<EngineProcess[]> {
  const pids = await linesOf('lsof', ['-t', '--', lock]);
  if (pids.length === 0) return [];
  const rows = await linesOf('ps', ['-ww', '-o', 'pid=', '-o', 'state=', '-o', 'args=', '-p', pids.join()]);
  return rows
    .filter((row) => ENGINE_COMMAND.test(row))
    .map((row) => ({ pid: Number.parseInt(row, 10), suspended: /^\s*\d+\s+T/.test(row) }));
}

/** Both programs fail when nothing matches, so only what they print counts. */
function linesOf(program: string, args: readonly string[]): Promise<string[]> {
  const env = { PATH: '/usr/sbin:/usr/bin:/bin' };
  return new Promise((resolve) => {
    execFile(program, args, { env }, (_, stdout) => resolve(stdout.split('\n').filter(Boolean)));
  });
}
