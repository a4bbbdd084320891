// The parts of a view that say where a conversation is, and the state of its connection, turn, agent and model.
import { canSteer, listRunningJobs } from '@belay/conversation';
import type { EngineConnection } from '../connection/engine-connection.ts';
import type { Session } from '../session/session.ts';
import { listModes } from './modes.ts';
import type { ConnectionState, View } from './view.ts';

type ConversationStatus = Pick<
  View,
  | 'location'
  | 'conversation'
  | 'title'
  | 'isSubAgent'
  | 'guest'
  | 'shares'
  | 'turn'
  | 'held'
  | 'agent'
  | 'mode'
  | 'modeId'
  | 'modes'
  | 'jobs'
  | 'model'
  | 'thinking'
  | 'plan'
  | 'usage'
>;

export function describeConversation({
  status,
  unsent,
  replica,
  shares,
  expires,
  context: { engine, machineName: machine, isGuest },
}: Session): ConversationStatus {
  const { title, turn, held, agent, offers, chosenModel, model, usage, plan } = status;
  const { conversation, workspace } = replica.about;
  const folder = workspace.split('/').findLast(Boolean) ?? '/';
  const modes = listModes(status);
  // A mode that is on its way is shown at once, so that the next Shift-Tab goes on from it.
  const requested = unsent.filter((request) => request.kind === 'mode').at(-1)?.mode;
  const modeId = modes.find(({ id }) => id === requested)?.id ?? (agent ? offers?.mode : status.mode);
  const hasNoSandbox = !agent && modeId !== 'full' && status.noSandbox !== undefined;
  return {
    location: machine ? `${machine}:${folder}` : folder,
    conversation,
    title,
    isSubAgent: status.parent ? true : undefined,
    shares,
    ...(isGuest && { location: machine, guest: { expires: expires && engine.localTime(expires) } }),
    turn: turn && {
      since: engine.localTime(turn.at),
      ...(!canSteer(status) && { onlyQueues: true }),
      ...(turn.isUnprompted && { isUnprompted: true }),
      ...(turn.silentSince && { silentSince: engine.localTime(turn.silentSince) }),
    },
    held,
    agent,
    mode: hasNoSandbox ? `${modeId} (no sandbox)` : (modes.find(({ id }) => id === modeId)?.name ?? modeId),
    modeId,
    modes,
    jobs: listRunningJobs(status).length,
    model: chosenModel ?? model,
    usage,
    thinking: offers?.levels?.length === 0 ? undefined : status.chosenThinking,
    plan: plan && plan.turn === turn?.id ? plan.steps : undefined,
  };
}

export function describeConnection({ state, roundTrip }: EngineConnection, machine = 'the engine'): ConnectionState {
  if (state.state === 'connected') return { state: 'connected', roundTrip };
  if (state.state !== 'reconnecting') return { state: 'connecting', machine };
  return { state: 'reconnecting', machine, since: state.since, why: state.why?.message };
}
