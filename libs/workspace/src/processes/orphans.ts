// Ends the process groups that a crashed engine's tools left behind, in case their watchers were killed with it.

import { readdirSync, readFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { runProcessSync } from './start.ts';

export interface ToolProcess {
  readonly pid: number;
  /** When the tool started it, in milliseconds since the epoch. */
  readonly started: number;
}

/** A group is the tool's if its oldest process began this soon after the tool did. Its leader may be gone. */
const STARTED_WITHIN_MS = 60_000;
const CLOCK_SLACK_MS = 2_000;
/** /proc counts in USER_HZ, which is 100 on every architecture that Node runs on. */
const TICK_MS = 10;

interface Running {
  readonly group: number;
  readonly started: number;
}

export function killOrphans(tools: readonly ToolProcess[]): void {
  if (tools.length === 0) return;
  const booted = Date.now() - uptime() * 1000;
  const running = process.platform === 'linux' ? fromProc(booted) : fromPs();
  for (const { pid, started } of tools) {
    const oldest = Math.min(...running.filter(({ group }) => group === pid).map((each) => each.started));
    if (started < booted || oldest < started - CLOCK_SLACK_MS || oldest > started + STARTED_WITHIN_MS) continue;
    try {
      process.kill(-pid, 'SIGKILL');
    } catch {
      // It ended by itself meanwhile.
    }
  }
}

function fromProc(booted: number): Running[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
        // The command's name comes first, in brackets, and may hold anything.
        const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
        return { group: Number(fields[2]), started: booted + Number(fields[19]) * TICK_MS };
      } catch {
        return [];
      }
    });
}

function fromPs(): Running[] {
  const table = runProcessSync({
    program: '/bin/ps',
    args: ['-A', '-o', 'pgid=,lstart='],
    env: { LC_ALL: 'C' },
  }).stdout;
  return [...table.matchAll(/^\s*(\d+)\s+(.+)$/gm)].map(([, group, started = '']) => ({
    group: Number(group),
    started: Date.parse(started),
  }));
}
