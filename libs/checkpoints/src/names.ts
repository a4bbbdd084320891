// A file's name need not be UTF-8, so it is carried as git prints it: byte for byte, in a Latin-1 string.
import { lstatSync, mkdirSync, type Stats } from 'node:fs';
import { codeOf } from '@belay/home';

/** Relative, with slashes, and one character for each byte. */
export type Name = string;

export const nameOf = (text: string): Name => Buffer.from(text).toString('latin1');

export const textOf = (name: Name): string => Buffer.from(name, 'latin1').toString();

/** For a list with one name on each line. */
export const shown = (name: Name): string =>
  /[^ -~\x80-\xff]/.test(name) ? JSON.stringify(textOf(name)) : textOf(name);

export const pathOf = (root: string, name: Name): Buffer => Buffer.from(`${nameOf(root)}/${name}`, 'latin1');

/** Outermost first. */
export const foldersOf = (name: Name): Name[] => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));

/** Whether the name, or a folder that it is in, is one of these. */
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

/** Like `statOf`, but nothing lies beyond a link. It remembers folders, so use it for one pass. */
export function statsWithin(root: string): (name: Name) => Stats | undefined {
  const known = new Map<Name, boolean>();
  const isFolder = (name: Name): boolean => {
    if (!known.has(name)) known.set(name, statOf(root, name)?.isDirectory() === true);
    return known.get(name) === true;
  };
  return (name) => (foldersOf(name).every(isFolder) ? statOf(root, name) : undefined);
}

/** One at a time, since Deno's recursive `mkdir` takes no path in bytes. */
export function makeFoldersFor(root: string, name: Name): void {
  for (const folder of foldersOf(name)) if (!statOf(root, folder)) mkdirSync(pathOf(root, folder));
}
