// Finds and signals the engine's process when it does not answer on its socket. A stored pid could have been reused, so
// the engine is identified as the `engine run` process that has this BELAY_HOME's lock file open.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { codeOf, engineLockPath, type Home, isHeld } from '@belay/home';

interface EngineProcess {
  readonly pid: number;
  /** True if the process was stopped by a signal such as SIGSTOP. */
  readonly suspended: boolean;
}

const ENGINE_COMMAND = / engine run ?$/;

/** Undefined if no engine is running or it cannot be identified for certain, as when it is in another container. */
export async function findEngine(home: Home): Promise<EngineProcess | undefined> {
  if (!isHeld(home)) return undefined;
  const found = await (process.platform === 'linux' ? findEnginesInProc : enginesByLsof)(engineLockPath(home));
  // Engines that start at the same time all have the lock file open for a moment.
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

function findEnginesInProc(lock: string): EngineProcess[] {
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
      // The process has ended, or belongs to another user.
      return [];
    }
  });
}

/** Finds engines on macOS, which has no /proc. */
export async function enginesByLsof(lock: string): Promise<EngineProcess[]> {
  const pids = await runForLines('lsof', ['-t', '--', lock]);
  if (pids.length === 0) return [];
  const rows = await runForLines('ps', ['-ww', '-o', 'pid=', '-o', 'state=', '-o', 'args=', '-p', pids.join()]);
  return rows
    .filter((row) => ENGINE_COMMAND.test(row))
    .map((row) => ({ pid: Number.parseInt(row, 10), suspended: /^\s*\d+\s+T/.test(row) }));
}

/** The exit status is ignored, because both lsof and ps fail when nothing matches. */
function runForLines(program: string, args: readonly string[]): Promise<string[]> {
  const env = { PATH: '/usr/sbin:/usr/bin:/bin' };
  return new Promise((resolve) => {
    execFile(program, args, { env }, (_, stdout) => resolve(stdout.split('\n').filter(Boolean)));
  });
}
