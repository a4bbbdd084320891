// Guesses whether the model's next reply will run a command, so that a conversation of plain talk prepares for none.
import type { Turn } from './agent.ts';
import { readHistory } from './context/history.ts';
import { listCalls } from './step.ts';

/** True in a new conversation, and if the model has used a tool in this turn or at the end of the last one. */
export function isCommandLikely(turn: Pick<Turn, 'history'>): boolean {
  let replies = 0;
  for (const { item } of readHistory(turn)) {
    if (item.kind !== 'step') continue;
    if (listCalls(item.step).length > 0) return true;
    if (++replies === 2) break;
  }
  return replies === 0;
}
