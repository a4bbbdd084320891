// What a process holds at one moment, from Linux's /proc.
import { readdirSync } from 'node:fs';
import { memoryMiB, total } from '../bench/usage.ts';

export interface Footprint {
  readonly mib: number;
  readonly descriptors: number;
  /** Itself and its descendants, zombies included. */
  readonly processes: number;
}

export function footprint(pid: number): Footprint {
  return {
    mib: Math.round(memoryMiB(pid).resident),
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    processes: total([pid], () => 1),
  };
}
