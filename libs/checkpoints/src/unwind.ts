// Reverts calls' changes to files, newest first, and keeps the edits that the user made between or after them (W2).

import { type Change, historiesOf, isFolder, isRegular, isSame, type Version } from './change.ts';
import type { Name } from './names.ts';
import { paced } from './paced.ts';
import { presentIn } from './present.ts';
import type { Shadow } from './shadow.ts';
import type { Site } from './sites.ts';

export interface Unwound {
  /** The changes to make, starting from what is on the disk now. */
  readonly changes: Change[];
  /** Changes that cannot be reverted, because the user has since edited the same lines, or the same binary file. */
  readonly overlapping: Change[];
}

export async function unwind(site: Site, made: readonly Change[]): Promise<Unwound> {
  const unwound: Unwound = { changes: [], overlapping: [] };
  const present = presentIn(site.workspace);
  for await (const [name, history] of paced(historiesOf(made), site.signal)) {
    const now = present(name);
    if (!now) {
      unwound.overlapping.push(...history);
      continue;
    }
    if (now.bytes && now.version?.hash !== history.at(-1)?.to?.hash) site.shadow.put(now.bytes);
    const { version, left } = await without(site.shadow, history, now.version);
    unwound.overlapping.push(...left);
    if (!isSame(now.version, version)) unwound.changes.push(changeOf(name, history, now.version, version));
  }
  return unwound;
}

/** Combines the calls' changes into one change for each file, excluding the edits that the user made between them. */
export async function combine({ shadow, signal }: Site, made: readonly Change[]): Promise<Change[]> {
  const changes: Change[] = [];
  for await (const [name, history] of paced(historiesOf(made), signal)) {
    const to = history.at(-1)?.to;
    // Skip the merge for an ignored file, whose content is not shown and may have expired.
    const isIgnored = history.some(({ ignored }) => ignored);
    const version = isIgnored ? history[0]?.from : (await without(shadow, history, to)).version;
    if (!isSame(version, to)) changes.push(changeOf(name, history, version, to));
  }
  return changes;
}

function changeOf(name: Name, history: readonly Change[], from: Version | undefined, to: Version | undefined): Change {
  const has = (mark: 'ignored' | 'private'): boolean => history.some((change) => change[mark]);
  return { name, from, to, ignored: has('ignored'), private: has('private') };
}

/** Reverts as much of the history as possible. `left` has the changes that could not be reverted. */
async function without(
  shadow: Shadow,
  history: readonly Change[],
  start: Version | undefined,
): Promise<{ readonly version: Version | undefined; readonly left: readonly Change[] }> {
  let version = start;
  for (const [at, { from, to }] of [...history.entries()].reverse()) {
    if (isSame(version, to)) version = from;
    else if (isSame(version, from) || (isFolder(version) && isFolder(from))) continue;
    else {
      const merged = await merge(shadow, version, to, from);
      if (!merged) return { version, left: history.slice(0, at + 1) };
      version = merged;
    }
  }
  return { version, left: [] };
}

/** Merges the change from `base` to `theirs` into `ours`, for both the content and the permissions. */
async function merge(shadow: Shadow, ours?: Version, base?: Version, theirs?: Version): Promise<Version | undefined> {
  if (!isRegular(ours) || !isRegular(base) || !isRegular(theirs)) return undefined;
  const settled = ours.hash === base.hash ? theirs : [ours.hash, base.hash].includes(theirs.hash) ? ours : undefined;
  const hash = settled?.hash ?? (await shadow.merge(ours.hash, base.hash, theirs.hash));
  if (!hash) return undefined;
  return { ...(isSame({ ...ours, hash }, { ...base, hash }) ? theirs : ours), hash };
}
