// Which paths of a workspace are kept read-only, and when that is not enough.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { toPolicyMounts } from './policy-mounts.ts';
import { Scanner } from './scan.ts';
import { readWorkspaceState } from './workspace-state.ts';

function createWorkspace(files: readonly string[]) {
  const workspace = realpathSync(mkdtempSync(join(tmpdir(), 'belay-state-')));
  onTestFinished(() => rmSync(workspace, { recursive: true }));
  const at = (name) => join(workspace, name);
  for (const name of files) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), '');
  }
  const roots = { workspace, belayHome: '/nowhere' };
  const read = (leftOut, maxEntries) =>
    readWorkspaceState(() => new Scanner(maxEntries), roots, undefined, {
      unrecorded: leftOut?.map(at),
      rules: { digest: '', files: [], named: [] },
    });
  return { at, roots, read };
}

test('W1: a workspace that is too large to search whole is a risk, and no policy is applied to it in part', async () => {
  const { at, roots, read } = createWorkspace(['.envrc', 'big', 'a/b/.envrc']);
  expect(await read(['big'], 5)).toMatchObject({ risk: undefined, protectedPaths: [at('.envrc'), at('a/b/.envrc')] });

  const state = await read(['big'], 2);
  expect(state).toMatchObject({
    risk: expect.stringContaining('deep inside it cannot be kept read-only'),
    protectedPaths: [at('.envrc')],
    unrecoverable: [at('big')],
  });
  expect(() => toPolicyMounts(state.findings, 'write', roots)).toThrow(`${roots.workspace} has over`);
});

test.for([
  [undefined, 'No checkpoint can be made'],
  [Array.from({ length: 151 }, (_, at) => `${at}.o`), '151 paths, such as 0.o, 1.o, 2.o, and only 150'],
  [['a', 'caf\ufffd'], 'caf\ufffd, which cannot be kept read-only because its name is not UTF-8'],
] as const)('W1: a risk is named by its cause (%#)', async ([leftOut, cause]) => {
  expect((await createWorkspace([]).read(leftOut)).risk).toContain(cause);
});

test('W1: a repository or a project is kept read-only, even in a folder that looks rebuildable', async () => {
  const environments = ['.venv', 'env', 'project'];
  const { at, read } = createWorkspace([
    ...environments.map((name) => `${name}/pyvenv.cfg`),
    ...['.venv/src/clone/.git/HEAD', 'project/main.py', 'dist/.git/HEAD', 'build/main.py'],
  ]);
  const { unrecoverable } = await read([...environments, 'dist', 'build']);
  expect(unrecoverable).toEqual(['project', 'dist', '.venv/src/clone'].map(at));
});
