// Reads the CPU time and memory of running processes from Linux's /proc.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

const MS_PER_TICK = 10;

/** Returns the user and system time of all the process's threads. */
export function cpuMs(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // The fields are counted from the end of the program's name, which is in parentheses and may contain spaces.
  const [user, system] = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11, 13);
  return (Number(user) + Number(system)) * MS_PER_TICK;
}

export function memoryMiB(pid: number): { readonly resident: number; readonly peak: number } {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const field = (name: string): number => Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)?.[1] ?? 0) / 1024;
  return { resident: field('VmRSS'), peak: field('VmHWM') };
}

/** Sums `read` over these processes and their descendants. A process that exits meanwhile counts as zero. */
export function total(pids: readonly number[], read: (pid: number) => number): number {
  return [...new Set(pids.flatMap(withDescendants))].reduce((sum, pid) => sum + unlessExited(() => read(pid), 0), 0);
}

/** Finds processes by their working directory, which also finds orphans that are no longer anyone's descendants. */
export function findProcessesIn(folder: string): number[] {
  const pids = readdirSync('/proc').map(Number).filter(Number.isInteger);
  return pids.filter((pid) => unlessExited(() => readlinkSync(`/proc/${pid}/cwd`), '').startsWith(`${folder}/`));
}

function withDescendants(pid: number): number[] {
  const ofThread = (thread: string): string[] =>
    unlessExited(() => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8'), '').match(/\d+/g) ?? [];
  const children = unlessExited(() => readdirSync(`/proc/${pid}/task`), []).flatMap(ofThread);
  return [pid, ...children.map(Number).flatMap(withDescendants)];
}

function unlessExited<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
