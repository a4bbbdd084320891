// Finds the folders of a turn's set-up, with what its policies say about the files in them.
import { findSetupRoots, type SetupRoots } from '@belay/setup';
import type { Turn } from '../agent.ts';

export function findTurnRoots(turn: Turn): SetupRoots {
  const roots = findSetupRoots(turn.workspace, turn.settings(), (path) => turn.hides?.(path) ?? false);
  return { ...roots, listHidden: turn.listHidden?.bind(turn) };
}
