// Finds the steps that the model has taken since the user last sent a message or allowed the turn to continue. They are
// derived from the history, so a crash or a compaction does not reset the count.
import type { ToolResult, Turn } from '../agent.ts';
import { Step } from '../step.ts';
import { MAX_TRACES, type StepTrace, traceStep } from './repeats.ts';

/** This prefix and a step's id make the id of the question that follows that step. */
export const QUESTION_PREFIX = 'continue_';

export interface UnattendedSteps {
  readonly count: number;
  /** Newest first. */
  readonly traces: readonly StepTrace[];
  /** The id of the newest step. */
  readonly newest?: string;
  /** What belay has told the model since the newest step. */
  readonly asides: readonly string[];
  /** The result of the question after the newest step, if the user did not allow the turn to continue. */
  readonly refusal?: ToolResult;
}

export const NONE: UnattendedSteps = { count: 0, traces: [], asides: [] };

/** Reads back only as far as `known` already covers. Every call of the newest step must have its result. */
export function findUnattendedSteps(turn: Pick<Turn, 'history'>, known: UnattendedSteps): UnattendedSteps {
  const results = new Map<string, ToolResult>();
  const traces: StepTrace[] = [];
  const asides: string[] = [];
  let count = 0;
  let newest: string | undefined;
  let refusal: ToolResult | undefined;
  for (const item of turn.history()) {
    if (item.kind === 'prompt') break;
    if (item.kind === 'aside' && count === 0) asides.push(item.text);
    if (item.kind === 'result' && item.call.startsWith(QUESTION_PREFIX)) {
      // A question's outcome is `unknown` only if it was allowed just before a crash.
      if (item.result.status === 'ok' || item.result.status === 'unknown') break;
      if (count === 0 && item.result.status !== 'stopped') refusal = item.result;
    } else if (item.kind === 'result') results.set(item.call, item.result);

    const step = item.kind === 'step' ? Step.safeParse(item.data).data : undefined;
    if (!step) continue;
    newest ??= step.id;
    if (step.id === known.newest) {
      count += known.count;
      traces.push(...known.traces);
      break;
    }
    if (++count <= MAX_TRACES) traces.push(traceStep(step, results));
    results.clear();
  }
  return { count, traces: traces.slice(0, MAX_TRACES), newest, asides, refusal };
}
