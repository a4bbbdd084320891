// The boundaries of a workspace, tested on real folders and symlinks.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isInside, type WorkspaceRoots } from '@belay/workspace';
import { afterAll, expect, test } from 'vitest';
import { checkAction } from './default-rules.ts';
import type { DefaultVerdict } from './default-verdict.ts';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'belay-guard-')));
afterAll(() => rmSync(home, { recursive: true }));
for (const folder of ['app/src', 'app/meta', 'app-two', 'extra', '.ssh', '.config/tool', 'state/one', 'state/two']) {
  mkdirSync(join(home, folder), { recursive: true });
}
const LINKS = {
  'app/out': '../.ssh',
  'app/dangling': '../nowhere/file',
  'app/roundabout': 'out/../escaped',
  'app/in': 'src',
  'app/hooks': 'src/.git/hooks',
  'app/.git': 'meta',
  'app/loop': 'loop',
  alias: 'app',
};
for (const [link, target] of Object.entries(LINKS)) symlinkSync(target, join(home, link));

const at = (path: string): string => `${home}/${path}`;
const roots = (workspace: string): WorkspaceRoots => ({
  workspace: join(home, workspace),
  folder: at('state/one'),
  belayHome: at('state'),
  userHome: home,
  added: [at('extra')],
});
const read = (path: string, grants: string[] = []): DefaultVerdict =>
  checkAction({ kind: 'read', path: at(path) }, roots('app'), grants);
const write = (path: string, grants: string[] = [], workspace = 'app'): DefaultVerdict =>
  checkAction({ kind: 'write', path: at(path), diff: '' }, roots(workspace), grants);
const always = (verdict: DefaultVerdict): string[] => (verdict.decision === 'ask' && verdict.always?.grants) || [];

test.for([
  ['app', 'app', true],
  ['app', 'app/not/there/yet', true],
  ['app', 'app/..dots', true],
  ['app', 'app/in/new', true],
  ['app', 'app/loop/x', true],
  ['app', 'extra/a', true],
  ['app', 'state/one/output/a', true],
  ['alias', 'app/src', true],
  ['app', 'app-two/a', false],
  ['app', 'app/../app-two', false],
  ['app', 'app/out/id', false],
  ['app', 'app/out/../a', false],
  ['app', 'app/missing/../out/id', false],
  ['app', 'app/dangling', false],
  ['app', 'app/roundabout', false],
  ['', 'app/.env', true],
  ['', 'state/one/a', true],
  ['', '.ssh/id', false],
  ['', '.not-there-yet', false],
  ['', 'state', false],
  ['', 'state/two/a', false],
  ['..', '.ssh/id', false],
  ['.config/tool', '.config/tool/a', true],
  ['.config/tool', '.config/other', false],
] as const)('S6: for the workspace ~/%s, ~/%s is inside: %s', ([workspace, path, inside]) => {
  expect(isInside(at(path), roots(workspace))).toBe(inside);
});

test('reads and edits inside the workspace go ahead', () => {
  const verdicts = [read('app/.git/config'), write('app/.gitignore'), write('.belay/tree/a', [], '.belay/tree')];
  expect(verdicts.map(({ decision }) => decision)).toEqual(['allow', 'allow', 'allow']);
});

test('S6: a question shows where a link really leads', () => {
  expect(read('app/out/id')).toMatchObject({ decision: 'ask', subject: `${at('app/out/id')} → ${at('.ssh/id')}` });
});

test.for([
  'app/.git/config',
  'app/src/.GIT',
  'app/src/deep/.Belay/policy.yaml',
  'app/hooks/pre-commit',
  'extra/.git/x',
])('a write to %s is a question every time', (path) => {
  expect(write(path)).toEqual({
    decision: 'ask',
    title: expect.stringMatching(/^Write to \./),
    subject: expect.any(String),
  });
});

test('"always" covers reading what is part of that folder, or writing that one file', () => {
  const grants = [...always(read('')), ...always(write('app-two/a'))];
  const verdicts = [
    read('app-two/b', grants),
    read('.ssh/id', grants),
    write('app-two/a', grants),
    write('app-two/b', grants),
  ];
  expect(verdicts.map(({ decision }) => decision)).toEqual(['allow', 'ask', 'allow', 'ask']);
});

test('"always" is not offered for BELAY_HOME', () => {
  expect([read('state/config.toml'), write('state/config.toml')].map(always)).toEqual([[], []]);
});
