// What a conversation keeps of its status when it arrives. A field that is not named here stays behind (M3).
import { BUILT_IN, type Status } from '@belay/conversation';
import type { Environment } from '@belay/home';
import type { Runner } from './context.ts';
import type { MapFiles } from './place-attachments.ts';
import { findRunner, isCancelledByMove, isSameRunner, limitMode } from './runner.ts';

export interface ArrivalPlace {
  readonly runner: Runner;
  readonly settings: Environment;
  /** The built-in agent's model here, for a conversation that has chosen none. */
  readonly usualModel: string | undefined;
  readonly mapFiles: MapFiles;
}

/** The open calls are still in it, to be closed once it has a transcript. */
export function toArrivalStatus(status: Status, conversation: string, place: ArrivalPlace): Partial<Status> {
  const { lastTurn, lines, plan, calls, held, holds, title, renamed, usage, chosenThinking } = status;
  const { runner, settings, usualModel } = place;
  const isSame = isSameRunner(findRunner(status), runner);
  // An outside agent's modes are its own, and only one that plans is known to be stricter than its default.
  const plans = status.agent ? /plan|read-?only/i.test(status.offers?.mode ?? '') : status.chosenMode === 'plan';
  const mode = limitMode(plans ? 'plan' : status.chosenMode, settings);
  const ownModel = runner.model === usualModel && !status.chosenModel ? undefined : runner.model;
  return {
    ...{ lastTurn, lines, plan, calls, held, holds, title, renamed, usage },
    turn: toArrivalTurn(status, runner, isSame),
    queue: toArrivalQueue(status, place),
    agent: runner.agent,
    chosenAgent: runner.agent ?? BUILT_IN,
    model: runner.model,
    chosenModel: runner.agent && isSame ? status.chosenModel : ownModel,
    provenModel: isSame ? status.provenModel : undefined,
    chosenThinking: isSame ? chosenThinking : undefined,
    mode,
    chosenMode: mode,
    modeAfterPlan: status.modeAfterPlan && limitMode(status.modeAfterPlan, settings),
    offers: runner.agent && isSame && plans ? { mode: status.offers?.mode } : undefined,
    session: toArrivalSession(status, conversation, runner),
  };
}

/** With no id, an outside agent opens a new session. It is told what has been done, in the running turn too. */
function toArrivalSession({ session, turn }: Status, conversation: string, { agent }: Runner): Status['session'] {
  if (agent && turn && !turn.task) return { agent, conversation, id: '', turn: turn.id };
  return session && { agent: session.agent, conversation, id: '', turn: session.turn };
}

/** A sub-agent uses its parent's model, unless it had one of its own and the parent's is the same as before. */
export function toSubAgentStatus(
  status: Status,
  parent: string,
  keepsModel: boolean,
  place: ArrivalPlace,
): Partial<Status> {
  const { lastTurn, plan, calls, title, renamed, usage } = status;
  const turn = toArrivalTurn(status, {}, keepsModel);
  const queue = toArrivalQueue(status, place);
  const chosenModel = keepsModel ? status.chosenModel : undefined;
  return { lastTurn, plan, calls, title, renamed, usage, turn, queue, parent, chosenAgent: BUILT_IN, chosenModel };
}

function toArrivalTurn({ turn }: Status, { agent }: Runner, keepsModel: boolean): Status['turn'] {
  if (!turn) return undefined;
  const { id, at, step, stopping, gist, task, isUnprompted, subAgentSteps } = turn;
  const pinned = keepsModel ? turn.pinned : undefined;
  const ending = stopping || isCancelledByMove(task) || undefined;
  return {
    id,
    at,
    step,
    gist,
    task,
    agent,
    isUnprompted,
    pinned,
    subAgentSteps,
    stopping: ending,
    crashes: 0,
    isPaused: true,
  };
}

const toArrivalQueue = ({ queue }: Status, { mapFiles }: ArrivalPlace): Status['queue'] =>
  queue
    .filter(({ task }) => !isCancelledByMove(task))
    .map((message) => ({ ...message, files: message.files && mapFiles(message.files) }));
