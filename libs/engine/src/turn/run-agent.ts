// Picks who does the work of a turn, and runs it: a task, an outside agent or the built-in agent.
import type { Agent, Task, TurnOutcome } from '@belay/agent';
import { messageOf } from '@belay/wire';
import type { Agents } from '../options.ts';
import type { AgentTurn } from './agent-turn.ts';

export function findTaskAgent({ tasks = {} }: Agents, task: Task | undefined): Agent | undefined {
  return task && Object.hasOwn(tasks, task.name) ? tasks[task.name] : undefined;
}

export async function runAgent(agents: Agents, turn: AgentTurn): Promise<TurnOutcome> {
  let failure: string | undefined;
  try {
    if (!turn.task || turn.task.name === 'shell') await turn.beforeWork();
    return await (findTaskAgent(agents, turn.task)?.run(turn) ?? runSelectedAgent(agents, turn));
  } catch (error) {
    failure = messageOf(error);
    throw error;
  } finally {
    await turn.afterTurn(failure);
  }
}

async function runSelectedAgent({ agent, outside }: Agents, turn: AgentTurn): Promise<TurnOutcome> {
  const overspent = await turn.checkBudget();
  // An agent that began by itself would go on unseen.
  if (turn.isUnprompted && (overspent || turn.signal.aborted)) await outside?.release(turn.conversation);
  if (overspent) return { status: 'failed', sentence: overspent };
  if (turn.agent && outside) return outside.run(turn.agent, turn);
  await outside?.release(turn.conversation);
  const outcome = await agent.run(turn);
  if (outcome.status === 'done' || agent.model(turn.settings())) return outcome;
  // The built-in agent has no model, so suggest the outside agents that could be used instead.
  const installed = outside?.installed(turn.settings()).join(' or ');
  const suggestion = `; or use an agent that is installed there, with --agent ${installed}.`;
  return installed ? { status: 'failed', sentence: outcome.sentence.replace(/\.$/, suggestion) } : outcome;
}
