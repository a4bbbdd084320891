// Parses the benchmark's command line.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { RUNTIMES } from '../machine.ts';
import type { Scenario } from './scenario.ts';
import type { TestbedOptions } from './testbed.ts';

export type Scenarios = Readonly<Record<string, Scenario>>;

export interface RunOptions extends Omit<TestbedOptions, 'histories' | 'firewall'> {
  readonly scenarios: readonly (readonly [string, Scenario])[];
  readonly publish: boolean;
  readonly prepare: boolean;
  readonly verbose: boolean;
}

const OPTIONS = {
  peers: { type: 'boolean', default: false },
  publish: { type: 'boolean', default: false },
  prepare: { type: 'boolean', default: false },
  verbose: { type: 'boolean', default: false },
  runtime: { type: 'string', default: 'node' },
  only: { type: 'string' },
  runs: { type: 'string' },
  seed: { type: 'string' },
} as const;

const USAGE = `Usage: nx run harness:bench -- [SCENARIO]... [OPTION]...

  --peers         measure Codex, OpenCode, pi, ssh, mosh and y-partyserver too
  --publish       with --peers: write the results into the manual's tables, summary and chart
  --prepare       only install and seed what a run needs
  --runtime deno  for the scenarios that take one runtime at a time; with no SCENARIO, run only those
  --only PATTERN  only the contenders that match, such as 'relay, Node|mosh', or the groups of features
  --runs N        in comparisons, at most this many runs
  --seed N        reuse the text of an earlier run's replies
  --verbose       show the screen of each window that failed
`;

export const usage = (all: Scenarios): string =>
  [USAGE, ...Object.entries(all).map(([name, { about }]) => `  ${name.padEnd(16)}${about}`)].join('\n');

/** Throws an error for the user if the arguments are wrong. */
export function parseArguments(all: Scenarios): RunOptions {
  const { values, positionals: names } = parseArgs({ options: OPTIONS, allowPositionals: true });
  const runtime = RUNTIMES.find((each) => each === values.runtime);
  const unknown = names.find((name) => !Object.hasOwn(all, name));
  if (!runtime) throw new Error(`The runtimes are ${RUNTIMES.join(' and ')}.`);
  if (unknown) throw new Error(`There is no scenario called ${unknown}.`);
  if (values.publish && (!values.peers || values.only)) throw new Error('--publish needs --peers, and no --only.');
  const isSelected = ([name, { bothRuntimes }]: [string, Scenario]): boolean =>
    names.length > 0 ? names.includes(name) : runtime === 'node' || !bothRuntimes;
  return {
    ...values,
    runtime,
    scenarios: Object.entries(all).filter(isSelected),
    only: values.only === undefined ? undefined : new RegExp(values.only),
    runs: parseCount(values.runs),
    seed: parseCount(values.seed) ?? randomInt(1, 1_000_000),
  };
}

function parseCount(text: string | undefined): number | undefined {
  if (text !== undefined && !/^[1-9]\d*$/.test(text)) throw new Error(`${text} is not a whole number above 0.`);
  return text === undefined ? undefined : Number(text);
}
