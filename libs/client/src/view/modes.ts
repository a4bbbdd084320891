// The modes that a conversation's agent has, and the order in which Shift-Tab goes through them (X5).
import { MODES, type Offers, type Status } from '@belay/conversation';
import type { View } from './view.ts';

type Modes = NonNullable<Offers['modes']>;

export function listModes({ agent, offers, mode }: Status): Readonly<Modes> {
  if (agent) return offers?.modes ?? [];
  return mode ? MODES : [];
}

/** A stray key must not remove the sandbox, so it never leads to `full`, or to any mode of an outside agent. */
export function nextMode({ agent, modeId = 'auto' }: View): string | undefined {
  if (agent) return undefined;
  return { auto: 'plan', plan: 'ask' }[modeId] ?? 'auto';
}
