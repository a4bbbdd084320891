// Lays out what was measured, and what it was measured on.
import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus, loadavg, release, totalmem, type } from 'node:os';
import type { Runtime } from '../machine.ts';
import { denoPath } from '../relays.ts';
import { median, type Row } from './scenario.ts';

export function describeHost(runtime: Runtime): string {
  const version = runtime === 'node' ? `Node ${process.versions.node}` : denoVersion();
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${version} on ${type()} ${release()}, ${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}`;
}

export const describeLoad = (): string => `load ${loadavg()[0]?.toFixed(2)}`;

export function describeRow(row: Row): string {
  if (typeof row === 'string') return `  ${row}`;
  const { name, unit, samples, target } = row;
  const range = `${round(Math.min(...samples))} to ${round(Math.max(...samples))}, n=${samples.length}`;
  const cells = [
    name.padEnd(52),
    `${round(median(samples)).padStart(6)} ${unit.padEnd(5)}`,
    (samples.length > 1 ? range : '').padEnd(22),
    target ? `${target.met ? 'met' : 'MISSED'}: ${target.wanted}` : '',
  ];
  return `  ${cells.join(' ')}`.trimEnd();
}

const round = (value: number): string => String(value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

function denoVersion(): string {
  return `Deno ${execFileSync(denoPath(), ['-V'], { encoding: 'utf8' }).replace('deno', '').trim()}`;
}
