// Formats changes for the user. Secrets are redacted, and the content of an ignored file is never shown (E4, W3).
import { createHash } from 'node:crypto';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Turn } from '@belay/agent';
import { makeFolder } from '@belay/home';
import { hasSecretName, redactStream, SECRET_LINE } from '@belay/workspace';
import { blobsOf, type Change, fileOf, inOrder, isUnrecorded } from './change.ts';
import { MAX_SHOWN_CHARACTERS } from './limits.ts';
import { foldersOf, isUnder, type Name, shown } from './names.ts';
import { EMPTY_FILE } from './objects.ts';
import type { Site } from './sites.ts';

/** The labels for a new file, a modified file and a deleted file. */
export type Verbs = readonly [added: string, changed: string, deleted: string];

const APART = 'Ignored by git, secret, too large or outside the workspace, so content is not shown:';

export const privateIn = (changes: readonly Change[]): Name[] =>
  changes.flatMap((change) => (change.private ? change.name : []));

/** Selects the changes to list: all files, and the folders that contain no other change. */
export function listed(changes: readonly Change[]): Change[] {
  const implied = new Set(changes.flatMap(({ name }) => foldersOf(name)));
  const isListed = ({ name, from, to }: Change): boolean => Boolean(fileOf(from) || fileOf(to)) || !implied.has(name);
  return inOrder(changes.filter(isListed));
}

/**
 * Lists the changed files, followed by the diff. A long diff is truncated, with the path of a file that has all of it.
 * `ignored` has the paths that git ignored in any of the states being compared.
 */
export async function preview(
  turn: Turn,
  site: Site,
  changes: readonly Change[],
  ignored: Iterable<Name>,
  verbs: Verbs,
): Promise<string> {
  const { open: plain = [], apart = [] } = Object.groupBy(listed(changes), await sorterOf(site, changes, ignored));
  const width = Math.max(...verbs.map((verb) => verb.length));
  const lineOf = ({ name, from, to }: Change): string =>
    `${verbs[from ? (to ? 1 : 2) : 0].padEnd(width)}  ${shown(fileOf(from) || fileOf(to) ? name : `${name}/`)}\n`;
  // The digest makes the text differ whenever the changes do, so after a restart an answer covers only what was shown.
  const digest = createHash('sha256').update(JSON.stringify(changes)).digest('hex').slice(0, 12);
  const diff = await patchOf(site, plain.filter(isRecorded), join(makeFolder(turn.folder), `changes-${digest}.diff`));
  const parts = [plain.map(lineOf).join(''), apart.length > 0 ? `${APART}\n${apart.map(lineOf).join('')}` : '', diff];
  return parts.filter(Boolean).join('\n');
}

const isRecorded = ({ from, to }: Change): boolean => !isUnrecorded(from) && !isUnrecorded(to);

async function sorterOf(
  { shadow }: Site,
  changes: readonly Change[],
  ignored: Iterable<Name>,
): Promise<(change: Change) => 'open' | 'apart'> {
  const hidden = new Set(ignored);
  const isPrivate = (change: Change): boolean =>
    change.ignored || change.private || isUnder(hidden, change.name) || hasSecretName(change.name);
  const others = changes.filter((change) => isRecorded(change) && !isPrivate(change));
  for (const name of await shadow.matching(others, SECRET_LINE)) hidden.add(name);
  // A private file that has been moved must stay hidden under its other name too.
  const hashes = new Set(changes.filter((change) => !(change.from && change.to) && isPrivate(change)).flatMap(blobsOf));
  hashes.delete(EMPTY_FILE);
  return (change) => (isPrivate(change) || blobsOf(change).some((hash) => hashes.has(hash)) ? 'apart' : 'open');
}

async function patchOf(site: Site, changes: readonly Change[], path: string): Promise<string> {
  const file = await open(path, 'w', 0o600);
  let diff = '';
  try {
    for await (const text of redactStream(site.shadow.patch(changes), site.settings)) {
      site.signal?.throwIfAborted();
      if (diff.length <= MAX_SHOWN_CHARACTERS) diff += text;
      await file.writeFile(text);
    }
  } finally {
    await file.close();
  }
  if (diff.length <= MAX_SHOWN_CHARACTERS) await rm(path);
  else diff = `${diff.slice(0, diff.lastIndexOf('\n', MAX_SHOWN_CHARACTERS) + 1)}\nThe whole diff is in ${path}\n`;
  return diff.replace(/^index [0-9a-f]+\.\..*\n(?!Binary)/gm, '');
}
