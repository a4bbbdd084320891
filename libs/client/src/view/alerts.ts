// What is worth a bell: a question that appears, and the end of a turn that was long enough to walk away from.
import { LONG_TURN_MS } from '@belay/wire';
import type { View } from '../view.ts';

export function alertFor(before: View | undefined, after: View, now: number): View['alert'] {
  if (!before) return undefined;
  if (after.question && after.question.id !== before.question?.id) {
    return { text: `${after.place}: ${after.question.title}` };
  }
  const ended = before.turn && !after.turn && before.epoch === after.epoch;
  return ended && now - before.turn.since > LONG_TURN_MS
    ? { text: `${after.place}: the turn has ended` }
    : before.alert;
}
