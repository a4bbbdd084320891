// Asking a real git about several paths at once.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runProcessSync } from '../processes/start.ts';
import { classifyPath } from './kinds.ts';
import { ignoredRoot, withGitBatch } from './repository.ts';

vi.mock('../processes/start.ts', { spy: true });

function createWorkspace() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'belay-repository-')));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const workspace = join(home, 'app');
  mkdirSync(join(workspace, 'inner'), { recursive: true });
  writeFileSync(join(workspace, '.gitignore'), '*.log\nlocal\n');
  const roots = { workspace, folder: join(home, 'folder'), belayHome: join(home, '.belay'), userHome: home, added: [] };
  return {
    git: (args) => execFileSync('git', args.split(' '), { cwd: workspace, env: { PATH: process.env.PATH } }),
    write: (name, text) => writeFileSync(join(workspace, name), text),
    /** Returns each name's ignored root and kind, and how often git ran. */
    judge(names) {
      const paths = names.map((name) => join(workspace, name));
      const batched = withGitBatch(roots, paths);
      vi.mocked(runProcessSync).mockClear();
      const ignored = paths.map((path) => ignoredRoot(path, workspace, batched)?.slice(workspace.length + 1));
      const kinds = paths.map((path) => classifyPath(path, workspace, batched).kind);
      return { ignored, kinds, runs: vi.mocked(runProcessSync).mock.calls.length };
    },
  };
}

test('git is run as often for many files as for one, in a repository or outside one', () => {
  const { git, write, judge } = createWorkspace();
  const names = ['src/a.ts', 'src/a.log', 'local/b/c.ts', 'tools/pre-commit', 'inner/own.tmp', 'inner/own.log'];
  const ignored = [undefined, 'src/a.log', 'local', undefined];
  expect(judge(names)).toMatchObject({ ignored: [...ignored, undefined, 'inner/own.log'], runs: 2 });

  for (const args of ['init -q', 'config core.hooksPath tools', 'init -q inner']) git(args);
  write('inner/.gitignore', '*.tmp\n');
  expect(judge(names)).toEqual({
    ignored: [...ignored, 'inner/own.tmp', undefined],
    kinds: ['recorded', 'recorded', 'recorded', 'protected', 'recorded', 'recorded'],
    runs: 4,
  });
});

test("W3: a path that git refuses does not change what it says of the batch's others", () => {
  const { git, write, judge } = createWorkspace();
  for (const args of ['init -q', `update-index --add --cacheinfo 160000,${'1'.repeat(40)},inner`]) git(args);
  write('.git/info/exclude', 'mine.txt\n');
  expect(judge(['inner/a.ts', 'mine.txt']).ignored).toEqual([undefined, 'mine.txt']);
});
