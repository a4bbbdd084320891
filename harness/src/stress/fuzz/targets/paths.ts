// Fuzzes file paths (S6). No spelling or chain of symbolic links may get access to a file outside the workspace.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { guarded } from '../guard-fixture.ts';
import type { Attempt, Target } from '../target.ts';

const NAMES = ['..', '..', '.', '', 'src', 'app', 'app2', 'missing', '.belay', 'up', 'deep', 'out', 'loop', 'dangling'];
const PIECES = ['/', '../', './', 'a/', 'loop/', 'up/app/', '\\', '\0', '~', '%2e', '\ud800', '．'];
/** The wire and the tools refuse a longer path. */
const PATH_LENGTH = 4096;

export const target: Target = (scratch): Attempt => {
  const { home, roots, rule } = guarded(scratch);
  const { workspace } = roots;
  const [deep, beside] = [join(workspace, 'src', 'app'), join(scratch, 'app2')];
  for (const folder of [deep, beside]) mkdirSync(folder, { recursive: true });
  for (const folder of [workspace, deep]) writeFileSync(join(folder, 'file'), 'inside');
  for (const folder of [scratch, beside, home.root]) writeFileSync(join(folder, 'file'), 'outside');
  const links = { up: '..', deep, out: beside, loop: 'loop', dangling: 'out/../missing' };
  for (const [name, leadsTo] of Object.entries(links)) symlinkSync(leadsTo, join(workspace, name));

  return async (mangler): Promise<string> => {
    const written = [...mangler.several(4, () => mangler.oneOf(NAMES)), 'file'].join('/');
    const path = `${workspace}/${mangler.chance(0.2) ? mangler.text(written, PIECES).slice(-PATH_LENGTH) : written}`;
    const { decision } = await rule('read', { kind: 'read', path });
    const found = tryRead(path);
    if (found !== 'nothing') assert.equal(decision === 'allow', found === 'inside', path.slice(0, 200));
    return found;
  };
};

function tryRead(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return 'nothing';
  }
}
