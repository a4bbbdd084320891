// Takes calls' changes back out of files, newest first, and keeps what the person has changed in between or since (W2).
import { paced } from './bounds.ts';
import { type Change, historiesOf, isFolder, isRegular, isSame, type Version } from './change.ts';
import type { Name } from './names.ts';
import { presentIn } from './present.ts';
import type { Shadow } from './shadow.ts';
import type { Site } from './sites.ts';

export interface Unwound {
  /** From what is on the disk now. */
  readonly changes: Change[];
  /** Changes that stay, because the person has since changed the same lines, or the same file if it is not text. */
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

/** For each file, one change that has all that the calls did to it, and nothing that the person did in between. */
export async function combine({ shadow, signal }: Site, made: readonly Change[]): Promise<Change[]> {
  const changes: Change[] = [];
  for await (const [name, history] of paced(historiesOf(made), signal)) {
    const to = history.at(-1)?.to;
    // An ignored file's bytes are not shown, and may have expired.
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

/** Goes back as far as it can. The changes that it could not take out are `left`. */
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

/** Makes in `ours` the change from `base` to `theirs`, to the content and to the permissions. */
async function merge(shadow: Shadow, ours?: Version, base?: Version, theirs?: Version): Promise<Version | undefined> {
  if (!isRegular(ours) || !isRegular(base) || !isRegular(theirs)) return undefined;
  const settled = ours.hash === base.hash ? theirs : [ours.hash, base.hash].includes(theirs.hash) ? ours : undefined;
  const hash = settled?.hash ?? (await shadow.merge(ours.hash, base.hash, theirs.hash));
  if (!hash) return undefined;
  return { ...(isSame({ ...ours, hash }, { ...base, hash }) ? theirs : ours), hash };
}
