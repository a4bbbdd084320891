// Where a source keeps the packs of a move, from which a later attempt resumes, and when they are deleted.
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Home } from '@belay/home';
import type { MoveAttempts } from './attempts.ts';

const KEPT_MS = 24 * 60 * 60 * 1000;

const findRoot = (home: Home): string => join(home.root, 'packs');

export const findPackFolder = (home: Home, conversation: string): string => join(findRoot(home), conversation);

export const removePacks = (home: Home, conversation: string): Promise<void> =>
  rm(findPackFolder(home, conversation), { recursive: true, force: true });

/** Nothing is awaited, so that no attempt can begin in a folder that is being deleted. */
export function removeAbandonedPacks(home: Home, moves: MoveAttempts, now: number): void {
  for (const conversation of existsSync(findRoot(home)) ? readdirSync(findRoot(home)) : []) {
    const folder = findPackFolder(home, conversation);
    const changedAt = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? now;
    if (now - changedAt > KEPT_MS && !moves.has(conversation)) rmSync(folder, { recursive: true, force: true });
  }
}
