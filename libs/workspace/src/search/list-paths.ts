// Lists a workspace's files and folders, but for what git ignores and what lies past its edges (S6).

import { once } from 'node:events';
import type { Environment } from '@belay/home';
import { messageOf, refusals } from '@belay/wire';
import { startRipgrep } from './ripgrep.ts';

/** A workspace can be a whole disk. Past either limit, what has been found by then is offered. */
const MOST_PATHS = 200_000;
const LONGEST_LISTING_MS = 10_000;

export async function listPaths(workspace: string, settings: Environment, signal: AbortSignal): Promise<string[]> {
  const child = startRipgrep({ folder: workspace, settings, signal }, ['--files', '--no-require-git']);
  await once(child, 'spawn').catch((error: unknown) => {
    throw refusals.noPaths(messageOf(error));
  });
  child.on('error', () => {}).stderr.resume();
  const deadline = setTimeout(() => child.kill(), LONGEST_LISTING_MS);
  const files: string[] = [];
  let partial = '';
  for await (const text of child.stdout.setEncoding('utf8')) {
    const names = `${partial}${text}`.split('\0');
    partial = names.pop() ?? '';
    if (files.push(...names) >= MOST_PATHS) break;
  }
  clearTimeout(deadline);
  child.kill();
  return files.concat(foldersOf(files));
}

function foldersOf(files: readonly string[]): string[] {
  const folders = new Set<string>();
  const parentOf = (path: string): string => path.slice(0, path.slice(0, -1).lastIndexOf('/') + 1);
  for (const file of files) {
    for (let folder = parentOf(file); folder && !folders.has(folder); folder = parentOf(folder)) folders.add(folder);
  }
  return [...folders];
}
