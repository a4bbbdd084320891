// Takes one tool call from the model's arguments, past the guard, to a result with no key in it (E4).
import type { AgentEvent, ToolResult, Turn } from './agent.ts';
import { redactor, secretsIn } from './secrets.ts';
import type { Call } from './step.ts';
import { doomed, failure, type Plan, type Tool, type ToolContext } from './tools/tool.ts';

const MAX_RESULT_BYTES = 64 * 1024;
const STOPPED: ToolResult = { status: 'stopped', text: 'Stopped before it finished.' };

export async function runCall({ id, block }: Call, turn: Turn, tools: readonly Tool[]): Promise<void> {
  const settings = turn.settings();
  const secrets = secretsIn(settings);
  const redact = (text: string): string => redactor(secrets).end(text);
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
    settings,
    output: (text) => report({ type: 'output', call: id, text }),
    hides: (path) => turn.hides?.(path) ?? false,
    spawned: (pid) => report({ type: 'spawned', call: id, pid }),
  });
  if (turn.signal.aborted) return;
  const shown = action.kind === 'write' ? { ...action, diff: redact(action.diff) } : action;
  if (!(await turn.permit({ id, tool: block.name, subject, args: block.arguments, action: shown }))) return;

  const result = turn.signal.aborted
    ? STOPPED
    : await run().catch((error) => (turn.signal.aborted ? STOPPED : failure(error)));
  if (refusals.length > 0) throw refusals[0];
  turn.report({ type: 'result', call: id, result: { ...result, text: bounded(redact(result.text)) } });
}

async function plan(block: Call['block'], tools: readonly Tool[], context: ToolContext): Promise<Plan> {
  const tool = tools.find(({ name }) => name === block.name);
  if (!tool) return doomed('', `There is no tool "${block.name}". Use ${tools.map(({ name }) => name).join(', ')}.`);
  return block.argumentsError ? doomed('', block.argumentsError) : tool.plan(block.arguments, context);
}

function bounded(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_RESULT_BYTES)).read);
}
