// Checks the paths, modes and links of files that came from another machine, before any of them is written (M3).
import { readlinkSync } from 'node:fs';
import { final, type Refusal } from '@belay/wire';
import { foldCase } from '@belay/workspace';
import { EXECUTABLE, FILE, SYMLINK } from '../files/change.ts';
import { createStatReader, decodeName, type FileName, formatName, joinName, listParents } from '../files/file-name.ts';

const UNSAFE = 'unsafe-files';
export const GITLINK = '160000';
/** Linux's limits, which no file system that belay runs on exceeds. */
export const MAX_PATH_BYTES = 4095;
const MAX_NAME_BYTES = 255;
const MAX_SHOWN_BYTES = 200;
/** The checks look at each of a path's folders, so their time grows with the square of this. */
const MAX_DEPTH = 100;
const MAX_LINK_HOPS = 40;
export const MODES: readonly string[] = [FILE, EXECUTABLE, SYMLINK, GITLINK];
/** NTFS drops dots and spaces at the end, reads a colon as the start of a stream's name, and has short names. */
const GIT_FOLDER = /^(\.git|git~\d)[. ]*(:|$)/;

export interface IncomingEntry {
  readonly name: FileName;
  /** Git's mode. Undefined for a path that is only deleted. */
  readonly mode: string | undefined;
  /** Where a link points. */
  readonly target?: FileName;
}

/**
 * Throws unless every entry is safe to write. `root` is the folder that they go in, if it has files already: its links
 * then count too, except those that an entry replaces or deletes.
 */
export function checkIncomingTree(entries: readonly IncomingEntry[], root?: string): void {
  const byName = new Map<FileName, IncomingEntry>();
  for (const entry of entries) {
    const problem = findPathProblem(entry.name) ?? findModeProblem(entry);
    if (problem) throw unsafeFile(entry.name, problem);
    if (byName.has(entry.name)) throw unsafeFile(entry.name, 'is listed twice');
    byName.set(entry.name, entry);
  }
  const readLink = createLinkReader(byName, root);
  for (const { name, mode } of entries) {
    if (mode === undefined) continue;
    const parents = listParents(name);
    if (parents.some((folder) => readLink(folder) !== undefined))
      throw unsafeFile(name, 'would be written through a link');
    if (parents.some((folder) => byName.get(folder)?.mode)) throw unsafeFile(name, 'is inside a file');
    if (mode === SYMLINK && !staysInside(name, readLink))
      throw unsafeFile(name, 'is a link that may lead out of the folder or into .git');
  }
}

/** Returns the end of a sentence that says why nothing may be written at this path, or undefined if it may. */
export function findPathProblem(name: FileName): string | undefined {
  if (name.includes('\0') || /[\u0100-\uffff]/.test(name)) return 'is not a file name';
  const parts = name.split('/');
  if (name.length > MAX_PATH_BYTES || parts.some(({ length }) => length > MAX_NAME_BYTES)) return 'is too long a name';
  if (parts.length > MAX_DEPTH) return 'is in too many folders';
  if (name.startsWith('/') || name.split(/[/\\]/).includes('..')) return 'leads out of the folder';
  if (parts.some((part) => part === '' || part === '.')) return 'is not a plain path';
  return parts.some(isGitFolder) ? 'is in .git' : undefined;
}

export const unsafeFile = (name: FileName, problem: string): Refusal =>
  final(
    UNSAFE,
    `Nothing was written, because the other machine's ${formatName(name.slice(0, MAX_SHOWN_BYTES)) || '""'} ` +
      `${problem}: remove or rename it there, and try again.`,
  );

const fold = (name: FileName): string => foldCase(decodeName(name));

const isGitFolder = (part: FileName): boolean =>
  fold(part)
    .split('\\')
    .some((each) => GIT_FOLDER.test(each));

function findModeProblem({ mode, target }: IncomingEntry): string | undefined {
  if (mode !== undefined && !MODES.includes(mode)) return 'is neither a file nor a link';
  const isValid = target && target.length <= MAX_PATH_BYTES && !target.includes('\0');
  return mode === SYMLINK && !isValid ? 'is a link with no valid target' : undefined;
}

type LinkReader = (name: FileName) => FileName | undefined;

/** Reads the links that the folder will have afterwards. The disk may ignore letter case, so the entries' links do. */
function createLinkReader(entries: ReadonlyMap<FileName, IncomingEntry>, root: string | undefined): LinkReader {
  const links = [...entries.values()].filter(({ mode }) => mode === SYMLINK);
  const targets = new Map(links.map(({ name, target }) => [fold(name), target]));
  const stat = root === undefined ? undefined : createStatReader(root);
  const known = new Map<FileName, FileName | undefined>();
  const read: LinkReader = (name) => {
    const entry = entries.get(name);
    if (entry?.mode === SYMLINK) return entry.target;
    const isOnDisk = root !== undefined && !entry && !findPathProblem(name) && stat?.(name)?.isSymbolicLink();
    return isOnDisk ? readlinkSync(joinName(root, name), 'latin1') : targets.get(fold(name));
  };
  return (name) => (known.has(name) ? known : known.set(name, read(name))).get(name);
}

/**
 * A target may have `..` only at its start. After a name, its meaning would change if that name later became a link.
 * A loop of links leads nowhere, but counts as unsafe.
 */
function staysInside(link: FileName, readLink: LinkReader): boolean {
  const place: FileName[] = [];
  const rest = link.split('/');
  let hops = 0;
  for (let part = rest.shift(); part !== undefined; part = rest.shift()) {
    if (isGitFolder(part) || place.length > MAX_DEPTH || (part === '..' && place.length === 0)) return false;
    const target = part === '..' ? undefined : readLink([...place, part].join('/'));
    if (part === '..') place.pop();
    else if (target === undefined) place.push(part);
    else {
      const parts = target.split('/').filter((each) => each !== '' && each !== '.');
      const climbsLater = parts.some((each, at) => each === '..' && at > 0 && parts[at - 1] !== '..');
      if (target.startsWith('/') || climbsLater || ++hops > MAX_LINK_HOPS) return false;
      rest.unshift(...parts);
    }
  }
  return true;
}
