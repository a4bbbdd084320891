// Tells a model that repeats itself to no effect from one that polls, or reruns a check between changes.
import { createHash } from 'node:crypto';
import type { ToolResult } from '../agent.ts';
import { type Call, callsOf, type Step } from '../step.ts';

/** What is kept of a step to compare it with others. */
export interface Trace {
  /** Digests. */
  readonly calls: string;
  readonly results: string;
  readonly failed: boolean;
  /** It waited for something, so the same result next time is no fault of the model's. */
  readonly waited: boolean;
  /** Its calls, for a person. */
  readonly lines: readonly string[];
}

export interface Repeat {
  readonly response: 'tell' | 'ask';
  readonly times: number;
  /** The calls of one round, in order. */
  readonly lines: readonly string[];
  readonly failed: boolean;
}

interface Rule {
  readonly tellAt: number;
  readonly askAt: number;
  covers(round: readonly Trace[]): boolean;
  same(one: Trace, other: Trace): boolean;
}

const sameResults = (one: Trace, other: Trace): boolean => one.calls === other.calls && one.results === other.results;

const RULES: readonly Rule[] = [
  { tellAt: 3, askAt: 6, covers: (round) => round.some(({ failed }) => failed), same: sameResults },
  // A call that succeeds may have an effect that its result does not show.
  { tellAt: 5, askAt: 10, covers: (round) => !round.some(({ failed }) => failed), same: sameResults },
  // Failures that differ may be progress, or only noise.
  {
    tellAt: 10,
    askAt: 20,
    covers: (round) => round.some(({ failed }) => failed),
    same: (one, other) => one.calls === other.calls && one.failed === other.failed,
  },
];

const MAX_ROUND_STEPS = 12;
export const MAX_TRACES: number = MAX_ROUND_STEPS * Math.max(...RULES.map(({ askAt }) => askAt));

const LINE_LENGTH = 200;
const SLEEPS = /(^|[\s;&|(])sleep\s+([0.]*[1-9]|[$"])/;
/** Durations, clock times, process ids, ports and addresses, which differ between two runs of one failure. */
const NOISE = /\d+([.:]\d+)+|\d+ ?m?s\b|0x[\da-f]+|\d{4,}/g;

export function traceOf(step: Step, results: ReadonlyMap<string, ToolResult>): Trace {
  const calls = callsOf(step).map((call) => ({ ...call, result: results.get(call.id) }));
  return {
    calls: digest(calls.map(({ block }) => [block.name, block.argumentsError ? null : sorted(block.arguments)])),
    results: digest(calls.map(({ id, result }) => result && comparable(result, id))),
    failed: calls.some(({ result }) => result?.status !== 'ok'),
    waited: calls.some(({ block, result }) => waits(block, result)),
    lines: calls.map(({ block }) => lineFor(block)),
  };
}

/** Of traces that are newest first. It says `tell` only at the step that reaches the count, and so only once. */
export function repeatIn(traces: readonly Trace[]): Repeat | undefined {
  let found: Repeat | undefined;
  for (const { tellAt, askAt, covers, same } of RULES) {
    for (let length = 1; length <= MAX_ROUND_STEPS; length++) {
      const round = traces.slice(0, length);
      if (round.some(({ waited }) => waited) || !covers(round)) continue;
      const end = traces.findIndex((trace, index) => !same(round[index % length] ?? trace, trace));
      const times = (end < 0 ? traces.length : end) / length;
      if (times < tellAt) continue;
      const lines = round.toReversed().flatMap((trace) => trace.lines);
      const repeat = { times: Math.floor(times), lines, failed: round.some(({ failed }) => failed) };
      if (times >= askAt) return { response: 'ask', ...repeat };
      if (times === tellAt) found ??= { response: 'tell', ...repeat };
      // Longer rounds would only be multiples of this one.
      break;
    }
  }
  return found;
}

/** Long output names a file after its call. */
function comparable({ status, text, images }: ToolResult, call: string): unknown {
  const said = text.replaceAll(call, '');
  return [status, status === 'ok' ? said : said.replace(NOISE, '0'), images];
}

function waits({ name, arguments: { command } }: Call['block'], result: ToolResult | undefined): boolean {
  if (name === 'bash') return typeof command === 'string' && SLEEPS.test(command);
  if (name === 'job') return result?.summary?.endsWith('is running') ?? false;
  return /wait|sleep/i.test(name) && result?.status === 'ok';
}

function lineFor({ name, arguments: args }: Call['block']): string {
  const line = `${name} ${typeof args.command === 'string' ? args.command : JSON.stringify(args)}`.replace(/\s+/g, ' ');
  return line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH).toWellFormed()}…` : line;
}

/** Another time limit does not make it another call. */
const sorted = (args: object): unknown =>
  Object.entries(args)
    .filter(([name]) => name !== 'timeout')
    .sort(([one], [other]) => (one < other ? -1 : 1));

const digest = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('base64');
