// File names as git prints them. A name need not be valid UTF-8, so its bytes are kept in a Latin-1 string.
import { lstatSync, mkdirSync, type Stats } from 'node:fs';
import { codeOf } from '@belay/home';

/** A relative path with forward slashes, and one character for each byte. */
export type FileName = string;

export const encodeName = (text: string): FileName => Buffer.from(text).toString('latin1');

export const decodeName = (name: FileName): string => Buffer.from(name, 'latin1').toString();

/** Formats a name for display. A name with control characters is quoted, so that it stays on one line. */
export const formatName = (name: FileName): string =>
  /[^ -~\x80-\xff]/.test(name) ? JSON.stringify(decodeName(name)) : decodeName(name);

export const joinName = (root: string, name: FileName): Buffer => Buffer.from(`${encodeName(root)}/${name}`, 'latin1');

/** Lists the folders that contain a name, outermost first. */
export function listParents(name: FileName): FileName[] {
  const parents: FileName[] = [];
  for (let at = name.indexOf('/'); at >= 0; at = name.indexOf('/', at + 1)) parents.push(name.slice(0, at));
  return parents;
}

/** Whether the name, or any folder that contains it, is in `names`. */
export const isUnder = (names: ReadonlySet<FileName>, name: FileName): boolean =>
  names.size > 0 && [...listParents(name), name].some((each) => names.has(each));

export function statName(root: string, name: FileName): Stats | undefined {
  try {
    return lstatSync(joinName(root, name), { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Returns a version of `statName` that never looks through a symlink. It caches folders, so use it for one pass. */
export function createStatReader(root: string): (name: FileName) => Stats | undefined {
  const known = new Map<FileName, boolean>();
  const stat = (name: FileName): Stats | undefined => {
    const end = name.lastIndexOf('/');
    if (end < 0) return statName(root, name);
    const folder = name.slice(0, end);
    if (!known.has(folder)) known.set(folder, stat(folder)?.isDirectory() === true);
    return known.get(folder) ? statName(root, name) : undefined;
  };
  return stat;
}

/** Creates the folders one at a time, because Deno's recursive `mkdir` does not accept a path as bytes. */
export function makeParents(root: string, name: FileName): void {
  for (const folder of listParents(name)) if (!statName(root, folder)) mkdirSync(joinName(root, folder));
}
