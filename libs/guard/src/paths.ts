// Judges reads and writes by where they really lead (S6).
import { relative, resolve, sep } from 'node:path';
import { contains, isInside, type Place, realPath, rootOf } from '@belay/agent';
import type { Always, Verdict } from './verdict.ts';

const READ = 'read:';
const WRITE = 'write:';
/** A write to these can run code later, or change what the guard allows or is asked about. */
const PROTECTED = ['.git', '.belay', '.claude', '.codex', '.gemini', '.opencode', 'opencode.json', 'opencode.jsonc'];

export function judgeRead(path: string, place: Place, grants: readonly string[]): Verdict {
  const granted = grants.filter((grant) => grant.startsWith(READ)).map((grant) => grant.slice(READ.length));
  // A granted path that has since become a link no longer leads to what the person saw.
  const added = [...place.added, ...granted.filter((each) => realPath(each) === each)];
  if (isInside(path, { ...place, added })) return { decision: 'allow' };
  const real = realPath(path);
  const always = { label: `reading ${real}`, grants: [READ + real] };
  return ask('Read outside the workspace?', path, isBelays(real, place) ? undefined : always);
}

export function judgeWrite(path: string, place: Place, grants: readonly string[]): Verdict {
  const real = realPath(path);
  const root = rootOf(path, place);
  // The path as written counts too, since `.git` may be a link to a folder with another name.
  const written = [root, place.workspace, place.folder, ...place.added].find((each) => each && contains(each, path));
  const names = [relative(root ?? sep, real), relative(written ?? sep, path)].flatMap((each) => each.split(sep));
  const guarded = PROTECTED.find((each) => names.some((name) => name.toLowerCase() === each));
  if (guarded) return ask(`Write to ${guarded}?`, path);
  if (root || grants.includes(WRITE + real)) return { decision: 'allow' };
  const always = { label: `writing ${real}`, grants: [WRITE + real] };
  return ask('Write outside the workspace?', path, isBelays(real, place) ? undefined : always);
}

function isBelays(real: string, place: Place): boolean {
  return contains(realPath(place.belayHome), real);
}

function ask(title: string, path: string, always?: Always): Verdict {
  return { decision: 'ask', title, subject: withRealPath(path), ...(always && { always }) };
}

export function withRealPath(path: string): string {
  const real = realPath(path);
  return path === real ? path : `${path} → ${real}`;
}

/** Where a path that a person typed leads. */
export function typedPath(typed: string, { workspace, userHome }: Place): string {
  const path = typed.replace(/^~(?=\/|$)/, () => userHome);
  return resolve(workspace, path);
}
