// Detects a model that repeats itself to no effect, as opposed to one that polls or reruns a check between changes.
import { createHash } from 'node:crypto';
import type { ToolResult } from '../agent.ts';
import { listCalls, type Step, type StepCall } from '../step.ts';

/** A step reduced to what is needed to compare it with other steps. */
export interface StepTrace {
  /** Digests of the calls and of their results. */
  readonly calls: string;
  readonly results: string;
  readonly failed: boolean;
  /** The step waited for something, so getting the same result again is not the model's fault. */
  readonly waited: boolean;
  /** The calls, one line each, to show to the user. */
  readonly lines: readonly string[];
}

export interface Repeat {
  readonly response: 'warn' | 'ask';
  readonly times: number;
  /** The calls of one repetition, in order. */
  readonly lines: readonly string[];
  readonly failed: boolean;
}

interface Rule {
  readonly warnAt: number;
  readonly askAt: number;
  covers(round: readonly StepTrace[]): boolean;
  same(one: StepTrace, other: StepTrace): boolean;
}

const sameResults = (one: StepTrace, other: StepTrace): boolean =>
  one.calls === other.calls && one.results === other.results;

const RULES: readonly Rule[] = [
  { warnAt: 3, askAt: 6, covers: (round) => round.some(({ failed }) => failed), same: sameResults },
  // Successful calls get more tries, since they may have an effect that their result does not show.
  { warnAt: 5, askAt: 10, covers: (round) => !round.some(({ failed }) => failed), same: sameResults },
  // Failures with different output get the most, since the difference may be progress or only noise.
  {
    warnAt: 10,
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

export function traceStep(step: Step, results: ReadonlyMap<string, ToolResult>): StepTrace {
  const calls = listCalls(step).map((call) => ({ ...call, result: results.get(call.id) }));
  return {
    calls: digest(
      calls.map(({ block }) => [block.name, block.argumentsError ? null : comparableArguments(block.arguments)]),
    ),
    results: digest(calls.map(({ id, result }) => result && comparableResult(result, id))),
    failed: calls.some(({ result }) => result?.status !== 'ok'),
    waited: calls.some(({ block, result }) => waits(block, result)),
    lines: calls.map(({ block }) => formatCall(block)),
  };
}

/** `traces` are newest first. The response is `warn` only at the step that reaches the threshold, so it comes once. */
export function findRepeat(traces: readonly StepTrace[]): Repeat | undefined {
  let found: Repeat | undefined;
  for (const { warnAt: tellAt, askAt, covers, same } of RULES) {
    for (let length = 1; length <= MAX_ROUND_STEPS; length++) {
      const round = traces.slice(0, length);
      if (round.some(({ waited }) => waited) || !covers(round)) continue;
      const end = traces.findIndex((trace, index) => !same(round[index % length] ?? trace, trace));
      const times = (end < 0 ? traces.length : end) / length;
      if (times < tellAt) continue;
      const lines = round.toReversed().flatMap((trace) => trace.lines);
      const repeat = { times: Math.floor(times), lines, failed: round.some(({ failed }) => failed) };
      if (times >= askAt) return { response: 'ask', ...repeat };
      if (times === tellAt) found ??= { response: 'warn', ...repeat };
      // Longer rounds would only be multiples of this one.
      break;
    }
  }
  return found;
}

/** The call's id is removed, because long output mentions a file that is named after it. */
function comparableResult({ status, text, images }: ToolResult, call: string): unknown {
  const output = text.replaceAll(call, '');
  return [status, status === 'ok' ? output : output.replace(NOISE, '0'), images];
}

function waits({ name, arguments: { command } }: StepCall['block'], result: ToolResult | undefined): boolean {
  if (name === 'bash') return typeof command === 'string' && SLEEPS.test(command);
  if (name === 'job') return result?.summary?.endsWith('is running') ?? false;
  return /wait|sleep/i.test(name) && result?.status === 'ok';
}

function formatCall({ name, arguments: args }: StepCall['block']): string {
  const line = `${name} ${typeof args.command === 'string' ? args.command : JSON.stringify(args)}`.replace(/\s+/g, ' ');
  return line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH).toWellFormed()}…` : line;
}

/** Ignores `timeout`, since the same call with another time limit is still a repeat. */
const comparableArguments = (args: object): unknown =>
  Object.entries(args)
    .filter(([name]) => name !== 'timeout')
    .sort(([one], [other]) => (one < other ? -1 : 1));

const digest = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('base64');
