// Who does the work of a turn: a task, an outside agent or the built-in one.
import type { Agent, FileWrite, KeptWrite, OutsideAgents, Turn, TurnOutcome } from '@belay/agent';
import type { Run } from './run.ts';

export interface Crew {
  readonly agent: Agent;
  readonly outside?: OutsideAgents;
  /** A task that is not here goes to the conversation's agent. */
  readonly tasks?: Readonly<Record<string, Agent>>;
  readonly recorder?: Recorder;
}

/** Records what a turn changes, so that it can be undone. Each method serves the one of that name on `Turn`. */
export interface Recorder {
  beforeChange(turn: Turn): Promise<void>;
  afterChange(turn: Turn): Promise<void>;
  keep(turn: Turn, write: FileWrite): Promise<KeptWrite>;
  /** Awaited before a turn ends, unless a crash or an agent that will not stop ends it. */
  afterTurn(turn: Turn): Promise<void>;
}

export function agentForTask({ tasks = {} }: Crew, task: Turn['task']): Agent | undefined {
  return task && Object.hasOwn(tasks, task.name) ? tasks[task.name] : undefined;
}

export async function work(crew: Crew, run: Run): Promise<TurnOutcome> {
  try {
    return await (agentForTask(crew, run.task)?.run(run) ?? converse(crew, run));
  } finally {
    await run.afterTurn();
  }
}

async function converse({ agent, outside }: Crew, run: Run): Promise<TurnOutcome> {
  const sentence = await run.obstacle();
  if (sentence) return { status: 'failed', sentence };
  if (run.agent && outside) return outside.run(run.agent, run);
  await outside?.release(run.conversation);
  const outcome = await agent.run(run);
  if (outcome.status === 'done' || agent.model(run.settings())) return outcome;
  const installed = outside?.installed(run.settings()).join(' or ');
  const offer = `; or use an agent that is installed there, with --agent ${installed}.`;
  return installed ? { status: 'failed', sentence: outcome.sentence.replace(/\.$/, offer) } : outcome;
}
