// The parts of a view that say where a conversation is, and the state of its connection, turn, agent and model.
import type { EngineConnection } from '../connection/engine-connection.ts';
import type { Session } from '../session/session.ts';
import type { ConnectionState, View } from './view.ts';

type ConversationStatus = Pick<
  View,
  'location' | 'conversation' | 'title' | 'turn' | 'held' | 'agent' | 'mode' | 'model' | 'usage'
>;

export function describeConversation({ status, replica, context: { engine, machine } }: Session): ConversationStatus {
  const { title, turn, held, agent, offers, chosenModel, model, usage } = status;
  const { conversation, workspace } = replica.about;
  const folder = workspace.split('/').findLast(Boolean) ?? '/';
  return {
    location: machine ? `${machine}:${folder}` : folder,
    conversation,
    title,
    turn: turn && { since: engine.localTime(turn.at) },
    held,
    agent,
    mode: offers?.modes?.find(({ id }) => id === offers.mode)?.name ?? offers?.mode,
    model: chosenModel ?? model,
    usage,
  };
}

export function describeConnection({ state, roundTrip }: EngineConnection, machine = 'the engine'): ConnectionState {
  if (state.state === 'connected') return { state: 'connected', roundTrip };
  if (state.state !== 'reconnecting') return { state: 'connecting', machine };
  return { state: 'reconnecting', machine, since: state.since, why: state.why?.message };
}
