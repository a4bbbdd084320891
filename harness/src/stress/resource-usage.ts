// Measures the memory, file descriptors and child processes of a running process, from Linux's /proc.
import { readdirSync } from 'node:fs';
import { memoryMiB, total } from '../bench/process-usage.ts';

export interface ResourceUsage {
  readonly mib: number;
  readonly descriptors: number;
  /** Counts the process and its descendants, zombies included. */
  readonly processes: number;
}

export function measureUsage(pid: number): ResourceUsage {
  return {
    mib: Math.round(memoryMiB(pid).resident),
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    processes: total([pid], () => 1),
  };
}
