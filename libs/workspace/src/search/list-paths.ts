// Lists a workspace's files and folders, except what git ignores and what is not part of the workspace (S6).

import { once } from 'node:events';
import type { Environment } from '@belay/home';
import { messageOf, refusals } from '@belay/wire';
import { startRipgrep } from './ripgrep.ts';

/** A workspace can be a whole disk. At either limit, the paths found so far are returned. */
const MAX_PATHS = 200_000;
const TIME_LIMIT_MS = 10_000;

export async function listPaths(workspace: string, settings: Environment, signal: AbortSignal): Promise<string[]> {
  const child = startRipgrep({ folder: workspace, settings, signal }, ['--files', '--no-require-git']);
  await once(child, 'spawn').catch((error: unknown) => {
    throw refusals.noPaths(messageOf(error));
  });
  child.on('error', () => {}).stderr.resume();
  const deadline = setTimeout(() => child.kill(), TIME_LIMIT_MS);
  const files: string[] = [];
  let partial = '';
  for await (const text of child.stdout.setEncoding('utf8')) {
    const names = `${partial}${text}`.split('\0');
    partial = names.pop() ?? '';
    if (files.push(...names) >= MAX_PATHS) break;
  }
  clearTimeout(deadline);
  child.kill();
  return files.concat(parentFolders(files));
}

function parentFolders(files: readonly string[]): string[] {
  const folders = new Set<string>();
  const parentOf = (path: string): string => path.slice(0, path.slice(0, -1).lastIndexOf('/') + 1);
  for (const file of files) {
    for (let folder = parentOf(file); folder && !folders.has(folder); folder = parentOf(folder)) folders.add(folder);
  }
  return [...folders];
}
