// File names as git prints them. A name need not be valid UTF-8, so its bytes are kept in a Latin-1 string.
import { lstatSync, mkdirSync, type Stats } from 'node:fs';
import { codeOf } from '@belay/home';

/** A relative path with forward slashes, and one character for each byte. */
export type Name = string;

export const nameOf = (text: string): Name => Buffer.from(text).toString('latin1');

export const textOf = (name: Name): string => Buffer.from(name, 'latin1').toString();

/** Formats a name for display. A name with control characters is quoted, so that it stays on one line. */
export const shown = (name: Name): string =>
  /[^ -~\x80-\xff]/.test(name) ? JSON.stringify(textOf(name)) : textOf(name);

export const pathOf = (root: string, name: Name): Buffer => Buffer.from(`${nameOf(root)}/${name}`, 'latin1');

/** Lists the folders that contain a name, outermost first. */
export const foldersOf = (name: Name): Name[] => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));

/** Whether the name, or any folder that contains it, is in `names`. */
export const isUnder = (names: ReadonlySet<Name>, name: Name): boolean =>
  names.size > 0 && [...foldersOf(name), name].some((each) => names.has(each));

export function statOf(root: string, name: Name): Stats | undefined {
  try {
    return lstatSync(pathOf(root, name), { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Returns a version of `statName` that never looks through a symlink. It caches folders, so use it for one pass. */
export function statsWithin(root: string): (name: Name) => Stats | undefined {
  const known = new Map<Name, boolean>();
  const isFolder = (name: Name): boolean => {
    if (!known.has(name)) known.set(name, statOf(root, name)?.isDirectory() === true);
    return known.get(name) === true;
  };
  return (name) => (foldersOf(name).every(isFolder) ? statOf(root, name) : undefined);
}

/** Creates the folders one at a time, because Deno's recursive `mkdir` does not accept a path as bytes. */
export function makeFoldersFor(root: string, name: Name): void {
  for (const folder of foldersOf(name)) if (!statOf(root, folder)) mkdirSync(pathOf(root, folder));
}
