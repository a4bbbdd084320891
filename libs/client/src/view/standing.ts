// The parts of a view that say where a conversation lives and how it stands.
import type { ConnectionState, View } from '../view.ts';
import type { Window } from '../window.ts';

type Standing = Pick<
  View,
  'place' | 'conversation' | 'title' | 'link' | 'turn' | 'held' | 'agent' | 'mode' | 'model' | 'usage'
>;

/** `machine` is the engine's name, unless it is on this one. */
export function standingOf({ chat, link }: Window, machine: string | undefined): Standing {
  const { title, turn, held, agent, offers, chosenModel, model, usage } = chat.timeline.status;
  const { conversation, workspace } = chat.replica.about;
  const folder = workspace.split('/').findLast(Boolean) ?? '/';
  return {
    place: machine ? `${machine}:${folder}` : folder,
    conversation,
    title,
    link: linkOf(link, machine ?? 'the engine'),
    turn: turn && { since: link.localTime(turn.at) },
    held,
    agent,
    mode: offers?.modes?.find(({ id }) => id === offers.mode)?.name ?? offers?.mode,
    model: chosenModel ?? model,
    usage,
  };
}

function linkOf({ state, roundTrip }: Window['link'], machine: string): ConnectionState {
  if (state.state === 'connected') return { state: 'connected', roundTrip };
  if (state.state !== 'reconnecting') return { state: 'connecting', machine };
  return { state: 'reconnecting', machine, since: state.since, why: state.why?.message };
}
