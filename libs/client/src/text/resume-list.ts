// Sorts and describes the list of conversations to resume.
import type { Summary } from '@belay/wire';
import { getListedState } from '../board/listed-state.ts';
import { ago } from './time.ts';

export interface Resumable extends Summary {
  readonly label: string;
  readonly detail: string;
}

const STATES: Readonly<Record<string, string>> = { running: '● running', waiting: '? waiting for you' };
const ENDINGS: Readonly<Record<string, string>> = { failed: '✗ failed', done: '✓ done' };

/** Conversations that wait for the user come first, then running ones, then this workspace's, each newest first. */
export function resumable(conversations: readonly Summary[], here: string | undefined): Resumable[] {
  const rank = ({ state, workspace }: Summary): number =>
    2 * Object.keys(STATES).indexOf(state) + Number(workspace === here);
  return conversations
    .toSorted((a, b) => rank(b) - rank(a) || b.updated - a.updated)
    .map((summary) => {
      const { title, state, updated, messages, workspace } = summary;
      const count = `${messages.toLocaleString('en')} ${messages === 1 ? 'message' : 'messages'}`;
      const detail = [
        summary.moved ? `→ moved to ${summary.moved.machine}` : (STATES[state] ?? ENDINGS[getListedState(summary)]),
        ago(updated),
        count,
        workspace !== here && workspace,
      ]
        .filter(Boolean)
        .join(' · ');
      return { ...summary, label: title || 'Untitled', detail };
    });
}
