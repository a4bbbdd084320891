// Decides which agent, model and mode a conversation has at the target.
import { BUILT_IN, MODES, type Mode, newId, parseMode, type Status, type Task } from '@belay/conversation';
import type { Environment } from '@belay/home';
import { moveRefusals } from '@belay/wire';
import { createAgentPlace } from '../sandbox/agent-files.ts';
import type { MoveContext, Runner } from './context.ts';

/** A task such as `!ls` or `/undo` was meant for the source's files. */
export const isCancelledByMove = (task: Task | undefined): boolean => task !== undefined && task.name !== 'compact';

export function findRunner({ turn, agent, model }: Status): Runner {
  const outside = turn && !turn.task ? turn.agent : agent;
  return outside ? { agent: outside } : { model: turn?.pinned?.model ?? model };
}

export const describeRunner = ({ agent, model }: Runner): string => agent ?? model ?? 'no model';

export const isSameRunner = (a: Runner, b: Runner): boolean => a.agent === b.agent && a.model === b.model;

/** Returns what the conversation has now if that works here, or else this machine's default. Throws if neither does. */
export async function chooseRunner(
  context: MoveContext,
  wanted: Runner,
  environment: Environment | undefined,
): Promise<Runner> {
  const settings = context.settings(environment);
  const usual = settings.BELAY_AGENT && settings.BELAY_AGENT !== BUILT_IN ? [{ agent: settings.BELAY_AGENT }] : [];
  const candidates: Runner[] = [wanted, ...usual, { model: context.agent.model(settings) }];
  const problems: string[] = [];
  for (const { agent, model } of candidates) {
    if (!agent && !(model && isOffered(context, model, settings))) continue;
    const problem = agent
      ? await checkAgent(context, agent, environment)
      : await context.agent.checkModel?.({ ...settings, BELAY_MODEL: model ?? '' });
    if (!problem) return { agent, model };
    problems.push(problem);
  }
  throw moveRefusals.noModel(context.caller.machine, problems[0]);
}

/** A provider's newest models may be in no list, so one of its models is enough. */
function isOffered({ agent }: MoveContext, model: string, settings: Environment): boolean {
  const offered = [agent.model(settings), ...(agent.offers?.(settings).models ?? []).map(({ id }) => id)];
  const provider = /^[^/]+\//.exec(model)?.[0];
  return offered.some((id) => id === model || (provider && id?.startsWith(provider)));
}

async function checkAgent(
  context: MoveContext,
  agent: string,
  environment: Environment | undefined,
): Promise<string | undefined> {
  const { outside, settings, userHome } = context;
  if (!outside?.installed(settings(environment)).includes(agent)) return `${agent} is not installed there.`;
  const conversation = newId();
  const place = { conversation, ...createAgentPlace(context, userHome, () => environment) };
  try {
    const found = await outside.check(agent, place, new AbortController().signal);
    return typeof found === 'string' ? found : undefined;
  } finally {
    await outside.release(conversation);
  }
}

/** The stricter of `mode` and this machine's default, which is never `full` (M3). */
export function limitMode(mode: string | undefined, { BELAY_MODE }: Environment): Mode {
  const usual = parseMode(BELAY_MODE || 'auto');
  const both = [parseMode(mode ?? 'auto') ?? 'ask', usual && usual !== 'full' ? usual : 'ask'];
  return MODES.find(({ id }) => both.includes(id))?.id ?? 'ask';
}
