// A turn: run the calls that are waiting, ask the model for the next step, and go round until it calls no tool.
import type { Turn, TurnOutcome } from './agent.ts';
import { runCalls } from './call.ts';
import { remembered } from './context/history.ts';
import type { OpenModel } from './models/model.ts';
import { RunawayCheck } from './runaway/check.ts';
import { type Call, callsOf } from './step.ts';
import { Stepper } from './stepper.ts';
import { toolsWith } from './tools/index.ts';
import type { Jobs } from './tools/jobs.ts';
import type { Tool } from './tools/tool.ts';

export interface Kit {
  readonly openModel: OpenModel;
  readonly jobs: Jobs;
  readonly manual?: string;
  /** Beside the agent's own. Asked for at each step, since a server may start late. */
  moreTools?(): Tool[];
}

const DONE: TurnOutcome = { status: 'done' };

export async function runTurn(turn: Turn, { openModel, jobs, manual, moreTools }: Kit): Promise<TurnOutcome> {
  const own = toolsWith(jobs);
  const tools = (): Tool[] => [...own, ...(moreTools?.() ?? [])];
  const stepper = new Stepper(turn, openModel, tools, manual);
  if (turn.task?.name === 'compact') return outcomeOf(await stepper.compact(turn.task.argument));
  if (turn.task) return outcomeOf(`This belay has no task "${turn.task.name}": update it on the engine's machine.`);

  const runaway = new RunawayCheck(turn);
  for (let isFirst = true; !turn.signal.aborted; isFirst = false) {
    const { calls, next } = standing(turn);
    await runCalls(calls, turn, tools());
    if (turn.signal.aborted) break;
    // A run that begins at a later step is going on after a crash.
    const refusal = next === 'later step' && (await runaway.beforeStep(isFirst));
    if (refusal) return outcomeOf(refusal);
    if (turn.signal.aborted || (!turn.steer() && next === 'nothing')) break;
    for (const text of jobs.news()) turn.report({ type: 'remember', text });
    const sentence = await stepper.step(next === 'later step');
    if (sentence) return outcomeOf(sentence);
  }
  return DONE;
}

function outcomeOf(sentence: string | undefined): TurnOutcome {
  return sentence ? { status: 'failed', sentence } : DONE;
}

interface Standing {
  /** The last step's calls that have no result. */
  readonly calls: readonly Call[];
  readonly next: 'first step' | 'later step' | 'nothing';
}

/** Read from the history and never remembered, so that going on after a crash is the same as going on. */
function standing(turn: Turn): Standing {
  const answered = new Set<string>();
  for (const { memo } of remembered(turn)) {
    if (memo.kind === 'result') answered.add(memo.call);
    if (memo.kind === 'result' || memo.kind === 'aside') continue;
    if (memo.kind !== 'step') return { calls: [], next: 'first step' };
    const calls = callsOf(memo.step);
    return { calls: calls.filter(({ id }) => !answered.has(id)), next: calls.length > 0 ? 'later step' : 'nothing' };
  }
  return { calls: [], next: 'nothing' };
}
