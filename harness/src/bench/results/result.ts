// Saves and loads results, with one JSON file for each scenario and runtime.
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Runtime } from '../../machine.ts';
import { CACHE } from '../cache.ts';
import type { Contest } from '../contest.ts';
import type { Figure, Row } from '../scenario.ts';

export interface Result {
  readonly scenario: string;
  readonly about: string;
  /** Absent if the scenario measures both runtimes. */
  readonly runtime?: Runtime;
  readonly host: string;
  readonly seed: number;
  readonly seconds: number;
  /** The load average when the scenario ended, which includes the benchmark's own load. */
  readonly load: number;
  readonly rows: readonly Row[];
}

/** The manual uses only `published`, so that a casual run cannot change it. */
export type Shelf = 'latest' | 'published';

export function keep(shelf: Shelf, result: Result): void {
  mkdirSync(join(CACHE, shelf), { recursive: true });
  const name = [result.scenario, result.runtime, 'json'].filter(Boolean).join('.');
  writeFileSync(join(CACHE, shelf, name), `${JSON.stringify(result)}\n`);
}

export function kept(shelf: Shelf): Result[] {
  return globSync(join(CACHE, shelf, '*.json')).map((path) => JSON.parse(readFileSync(path, 'utf8')));
}

export const isContest = (row: Row): row is Contest => typeof row !== 'string' && 'standings' in row;
export const isFigure = (row: Row): row is Figure => typeof row !== 'string' && 'samples' in row;
