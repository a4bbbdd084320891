// Takes tool calls from the model's arguments, past the guard, to results with no key in them (E4).

import type { Environment } from '@belay/home';
import { redact } from '@belay/workspace';
import type { AgentEvent, ToolCall, ToolResult, Turn } from './agent.ts';
import { seenOf } from './context/seen.ts';
import type { Call } from './step.ts';
import { failedPlan, failure, type Plan, type Tool, type ToolContext } from './tools/tool.ts';
import { NOT_RUN } from './unfinished.ts';

const MAX_RESULT_BYTES = 64 * 1024;
const MAX_AT_ONCE = 8;
const STOPPED: ToolResult = { status: 'stopped', text: 'Stopped before it finished.' };

/** Reads that follow one another run side by side, and any other call runs alone. Results are reported in order. */
export async function runCalls(calls: readonly Call[], turn: Turn, tools: readonly Tool[]): Promise<void> {
  let reported: Promise<void> = Promise.resolve();
  let reading = 0;
  try {
    for (const call of calls) {
      const onlyReads = tools.some(({ name, onlyReads }) => onlyReads && name === call.block.name);
      if (!onlyReads || reading === 0 || reading === MAX_AT_ONCE) {
        await reported;
        reading = 0;
      }
      if (turn.signal.aborted) return;
      if (onlyReads) reading++;
      const running = await startCall(call, turn, tools);
      if (!running) continue;
      reported = Promise.all([running.result, reported]).then(([result]) =>
        turn.report({ type: 'result', call: call.id, result }),
      );
      // It is awaited later, perhaps after a question has waited all night.
      reported.catch(() => {});
    }
  } finally {
    await reported;
  }
}

/** Resolves once the call is permitted and under way, or with undefined if it is not to run. */
export async function startCall(
  { id, block }: Call,
  turn: Turn,
  tools: readonly Tool[],
  marks: Pick<ToolCall, 'own'> = {},
): Promise<{ readonly result: Promise<ToolResult> } | undefined> {
  // Whatever a tool throws is its result, except for what the store threw at it.
  const refusals: unknown[] = [];
  const report = (event: AgentEvent): void => {
    try {
      turn.report(event);
    } catch (error) {
      refusals.push(error);
      throw error;
    }
  };

  const { subject, action, run } = await plan(block, tools, {
    call: id,
    workspace: turn.workspace,
    folder: turn.folder,
    signal: turn.signal,
    // Read when they are used, since a secret may have been added while the question waited.
    get settings(): Environment {
      return turn.settings();
    },
    seen: (path) => seenOf(turn, path),
    keep: async (write) => turn.keep?.(write),
    output: (text) => report({ type: 'output', call: id, text }),
    hides: (path) => turn.hides?.(path) ?? false,
    spawned: (pid) => report({ type: 'spawned', call: id, pid }),
  });
  if (turn.signal.aborted) return undefined;
  const shown = action.kind === 'write' ? { ...action, diff: redact(action.diff, turn.settings()) } : action;
  // A diff would put what the policy hides into the transcript, and from there on every device.
  const withheld = action.kind === 'write' && turn.hides?.(action.path) && { diff: '' };
  const call = { id, tool: block.name, subject, args: block.arguments, action: shown, ...withheld, ...marks };
  if (!(await turn.permit(call))) return undefined;

  async function finish(): Promise<ToolResult> {
    const mayChangeAnyFile = action.kind === 'run' || action.kind === 'external';
    if (mayChangeAnyFile) await turn.beforeChange?.();
    const result = turn.signal.aborted
      ? NOT_RUN
      : await run().catch((error) => (turn.signal.aborted ? STOPPED : failure(error)));
    if (mayChangeAnyFile) await turn.afterChange?.();
    if (refusals.length > 0) throw refusals[0];
    return { ...result, text: bounded(redact(result.text, turn.settings())) };
  }
  return { result: finish() };
}

async function plan(block: Call['block'], tools: readonly Tool[], context: ToolContext): Promise<Plan> {
  const tool = tools.find(({ name }) => name === block.name);
  if (!tool)
    return failedPlan('', `There is no tool "${block.name}". Use ${tools.map(({ name }) => name).join(', ')}.`);
  return block.argumentsError ? failedPlan('', block.argumentsError) : tool.plan(block.arguments, context);
}

function bounded(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_RESULT_BYTES)).read);
}
