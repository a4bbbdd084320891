// The steps that the model has taken since a person last wrote to it or let it go on. All of it comes from the
// history, so that it is the same after a crash or a compaction.
import type { ToolResult, Turn } from '../agent.ts';
import { Step } from '../step.ts';
import { MAX_TRACES, type Trace, traceOf } from './repeats.ts';

/** With the id of a step, the id of the question that follows that step. */
export const QUESTION_PREFIX = 'continue_';

export interface Unattended {
  readonly count: number;
  /** Newest first. */
  readonly traces: readonly Trace[];
  /** The id of the newest step. */
  readonly newest?: string;
  /** What the model has been told since that step. */
  readonly asides: readonly string[];
  /** The result of the question after that step, if it was not a yes. */
  readonly refusal?: ToolResult;
}

export const NONE: Unattended = { count: 0, traces: [], asides: [] };

/** Reads only as far back as `known` ends. Every call of the newest step must have its result. */
export function unattendedIn(turn: Pick<Turn, 'history'>, known: Unattended): Unattended {
  const results = new Map<string, ToolResult>();
  const traces: Trace[] = [];
  const asides: string[] = [];
  let count = 0;
  let newest: string | undefined;
  let refusal: ToolResult | undefined;
  for (const memo of turn.history()) {
    if (memo.kind === 'prompt') break;
    if (memo.kind === 'aside' && count === 0) asides.push(memo.text);
    if (memo.kind === 'result' && memo.call.startsWith(QUESTION_PREFIX)) {
      // The outcome is unknown only of a question that was allowed just before a crash.
      if (memo.result.status === 'ok' || memo.result.status === 'unknown') break;
      if (count === 0 && memo.result.status !== 'stopped') refusal = memo.result;
    } else if (memo.kind === 'result') results.set(memo.call, memo.result);

    const step = memo.kind === 'step' ? Step.safeParse(memo.data).data : undefined;
    if (!step) continue;
    newest ??= step.id;
    if (step.id === known.newest) {
      count += known.count;
      traces.push(...known.traces);
      break;
    }
    if (++count <= MAX_TRACES) traces.push(traceOf(step, results));
    results.clear();
  }
  return { count, traces: traces.slice(0, MAX_TRACES), newest, asides, refusal };
}
