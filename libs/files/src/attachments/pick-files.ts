// Finds the files to attach from typed or pasted paths, and completes partly typed ones.
import { accessSync, constants, existsSync, promises as fs, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { DeviceFiles, PickedFile } from '@belay/client';
import { causeOf, codeOf } from '@belay/home';
import { fileRefusals, type Refusal } from '@belay/wire';
import {
  type BaseFolders,
  escapePath,
  isFullPath,
  resolvePath,
  splitEveryWay,
  splitShellWords,
} from './path-syntax.ts';

/** A longer paste is treated as text, without checking whether it names files. */
const MAX_PASTE_LENGTH = 64 * 1024;
const MAX_COMPLETIONS = 200;

export function pickFiles(typed: string, folders: BaseFolders): PickedFile[] {
  const candidates = splitEveryWay(typed).map((words) => words.map((word) => resolvePath(word, folders)));
  const exact = candidates.find((paths) => paths.length > 0 && paths.every(existsSync));
  // If no interpretation matches, the error names the one missing word when others exist, and otherwise the whole text.
  const [whole = [], , words = []] = candidates;
  return (exact ?? (words.length === 1 || words.some(existsSync) ? words : whole)).map(inspect);
}

export function pickPastedFiles(pasted: string, folders: BaseFolders, takesFolders = false): PickedFile[] | undefined {
  const isAttachable = (path: string): boolean =>
    existsSync(path) && (statSync(path).isFile() || (takesFolders && statSync(path).isDirectory()));
  if (pasted.length > MAX_PASTE_LENGTH) return undefined;
  for (const words of splitEveryWay(pasted)) {
    const paths = words.length > 0 && words.every(isFullPath) ? words.map((word) => resolvePath(word, folders)) : [];
    if (paths.length > 0 && paths.every(isAttachable)) return paths.map(inspect);
  }
  return undefined;
}

export async function completePath(typed: string, folders: BaseFolders): ReturnType<DeviceFiles['complete']> {
  const words = splitShellWords(typed);
  const path = words.length > 1 ? typed : words[0] === '~' ? '~/' : (words[0] ?? '');
  const parent = path.slice(0, path.lastIndexOf('/') + 1);
  const wanted = path.slice(parent.length).toLowerCase();
  const folder = resolvePath(parent, folders);
  const names = (await fs.readdir(folder).catch(() => [])).filter(
    (name) => wanted.startsWith('.') || !name.startsWith('.'),
  );
  const prefixMatches = names.filter((name) => name.toLowerCase().startsWith(wanted));
  const matching =
    prefixMatches.length > 0 ? prefixMatches : names.filter((name) => name.toLowerCase().includes(wanted));
  const entries = matching
    .sort()
    .slice(0, MAX_COMPLETIONS)
    .map(async (name) => {
      const stats = await fs.stat(join(folder, name)).catch(() => undefined);
      if (stats?.isDirectory()) return [{ typed: escapePath(`${parent}${name}/`), name: `${name}/` }];
      return stats?.isFile() ? [{ typed: escapePath(parent + name), name, size: stats.size }] : [];
    });
  return (await Promise.all(entries)).flat();
}

export function unreadableRefusal(path: string, error: unknown): Refusal {
  const missing = codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
  return missing ? fileRefusals.missing(path) : fileRefusals.unreadable(path, causeOf(error));
}

function inspect(source: string): PickedFile {
  let size: number | undefined | 'special';
  try {
    const stats = statSync(source);
    accessSync(source, constants.R_OK);
    size = stats.isDirectory() ? undefined : stats.isFile() ? stats.size : 'special';
  } catch (error) {
    throw unreadableRefusal(source, error);
  }
  if (size === 'special') throw fileRefusals.special(source);
  return { source, name: basename(source) || source, size };
}
