// The agent loop: run the pending tool calls, ask the model for the next step, and repeat until it calls no tool.
import type { Turn, TurnOutcome } from './agent.ts';
import { readHistory } from './context/history.ts';
import { ToolOffer, type ToolVerdicts } from './mcp/tool-offer.ts';
import type { OpenModel } from './models/model.ts';
import { runCalls } from './run-tool-calls.ts';
import { RunawayCheck } from './runaway/check.ts';
import { type ExpandPrompt, expandCommand } from './setup/custom-commands.ts';
import { TurnSetup } from './setup/turn-setup.ts';
import { listCalls, type StepCall } from './step.ts';
import { StepRunner } from './step-runner.ts';
import { withSubAgents } from './sub-agents/turn-tools.ts';
import { builtInTools } from './tools/index.ts';
import type { Jobs } from './tools/shell/jobs.ts';
import type { Tool } from './tools/tool.ts';

export interface LoopOptions {
  readonly openModel: OpenModel;
  readonly jobs: Jobs;
  readonly manual?: string;
  readonly verdicts?: ToolVerdicts;
  /** Tools besides the agent's own. Called at each step, because an MCP server may start late. */
  moreTools?(): Tool[];
  readonly expandPrompt?: ExpandPrompt;
}

const DONE: TurnOutcome = { status: 'done' };

export async function runTurn(turn: Turn, options: LoopOptions): Promise<TurnOutcome> {
  const { openModel, jobs, manual, verdicts, moreTools, expandPrompt } = options;
  const setup = await TurnSetup.load(turn);
  const own = builtInTools(jobs, turn);
  const tools = await withSubAgents(turn, () => [...own, ...setup.tools, ...(moreTools?.() ?? [])]);
  const offer = new ToolOffer(turn, tools, verdicts);
  const steps = new StepRunner(turn, openModel, offer, manual, setup);
  if (turn.task?.name === 'compact') return toOutcome(await steps.compact(turn.task.argument));
  if (turn.task) return toOutcome(`This belay has no task "${turn.task.name}": update it on the engine's machine.`);

  // The hooks see the message as it was typed, before a custom command in it does anything.
  const blocked = readProgress(turn).next === 'first step' && (await turn.hooks?.beforeStep());
  // A sub-agent's message is a model's, and only the user can call a custom command.
  const unusable = blocked || (!turn.subAgent && (await expandCommand(turn, setup, expandPrompt)));
  if (unusable) return toOutcome(unusable);
  const runaway = new RunawayCheck(turn);
  for (let isFirst = true; !turn.signal.aborted; isFirst = false) {
    const { calls, next } = readProgress(turn);
    await runCalls(calls, turn, offer.callable());
    if (turn.signal.aborted) break;
    // If the first iteration is already past the first step, the turn is resuming after a crash.
    const refusal = next === 'later step' && (await runaway.beforeStep(isFirst));
    if (refusal) return toOutcome(refusal);
    if (turn.signal.aborted) break;
    if (!turn.steer() && next === 'nothing' && !(await turn.hooks?.beforeStop())) break;
    const halt = await turn.hooks?.beforeStep();
    if (halt || turn.signal.aborted) return toOutcome(halt);
    for (const text of jobs.takeEndings()) turn.report({ type: 'remember', text });
    const sentence = await steps.step(next === 'later step');
    if (sentence) return toOutcome(sentence);
  }
  return DONE;
}

function toOutcome(sentence: string | undefined): TurnOutcome {
  return sentence ? { status: 'failed', sentence } : DONE;
}

interface Progress {
  /** The last step's calls that have no result yet. */
  readonly calls: readonly StepCall[];
  readonly next: 'first step' | 'later step' | 'nothing';
}

/** Always derived from the history, so that resuming after a crash needs no special case. */
function readProgress(turn: Turn): Progress {
  const answered = new Set<string>();
  let kept: readonly string[] | undefined;
  for (const { item } of readHistory(turn)) {
    if (item.kind === 'result') answered.add(item.call);
    if (item.kind === 'aside') kept ??= item.keptCalls;
    if (item.kind === 'result' || (item.kind === 'aside' && !item.startsTurn)) continue;
    if (item.kind !== 'step') return { calls: [], next: 'first step' };
    const calls = listCalls(item.step);
    const open = calls.filter(({ id }) => !answered.has(id) && (kept?.includes(id) ?? true));
    return { calls: open, next: calls.length > 0 ? 'later step' : 'nothing' };
  }
  return { calls: [], next: 'nothing' };
}
