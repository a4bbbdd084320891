// Saves and loads results, with one JSON file for each scenario and runtime.
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Runtime } from '../../machine.ts';
import { CACHE } from '../cache.ts';
import type { Comparison } from '../comparison.ts';
import type { Figure, Growth, Row } from '../scenario.ts';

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
type ResultFolder = 'latest' | 'published';

export function saveResult(folder: ResultFolder, result: Result): void {
  mkdirSync(join(CACHE, folder), { recursive: true });
  const name = [result.scenario, result.runtime, 'json'].filter(Boolean).join('.');
  writeFileSync(join(CACHE, folder, name), `${JSON.stringify(result)}\n`);
}

export function loadResults(folder: ResultFolder): Result[] {
  return globSync(join(CACHE, folder, '*.json')).map((path) => JSON.parse(readFileSync(path, 'utf8')));
}

export const isComparison = (row: Row): row is Comparison => typeof row !== 'string' && 'standings' in row;
export const isGrowth = (row: Row): row is Growth => typeof row !== 'string' && 'cases' in row;
export const isFigure = (row: Row): row is Figure => typeof row !== 'string' && 'samples' in row;
