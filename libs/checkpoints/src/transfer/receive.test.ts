import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { createRepository } from '../worktree/test-worktree.ts';
import { checkCase } from './receive.ts';
import { cleanUrl, identifyRemote } from './remotes.ts';
import { createClone, createTarget, pack, readFiles } from './test-move.ts';

test('M3: a pack with an unsafe tree, or a damaged one, is refused whole', async () => {
  const source = createRepository({ a: 'a' });
  const target = createClone(source);
  const request = await pack(source, target);
  const git = (input, ...args) => execFileSync('git', args, { cwd: source.workspace, env: source.settings, input });
  const store = (type, bytes) =>
    git(bytes, 'hash-object', '-w', '--literally', '-t', type, '--stdin').toString().trim();
  const tree = (...entries) =>
    store(
      'tree',
      Buffer.concat(entries.flatMap(([head, hash]) => [Buffer.from(`${head}\0`), Buffer.from(hash, 'hex')])),
    );
  const [blob, empty] = [store('blob', '..'), tree()];
  const inner = tree(['100644 planted', blob]);
  const land = (files, more = {}, workspace = {}) => {
    const none = { tree: empty, missing: [] };
    const lists = { intended: [], skipped: [], assumed: [], absent: [], ownerOnly: [], refs: [] };
    const contents = store(
      'blob',
      JSON.stringify({ staged: empty, files, start: none, applied: none, ...lists, ...more }),
    );
    const bytes = git(`${contents}\n${files}\n${empty}\n`, 'pack-objects', '--revs', '--stdout', '-q');
    fs.writeFileSync(request.file, bytes);
    const manifest = { bytes: bytes.length, contents, workspace: { ...request.manifest.workspace, ...workspace } };
    return target.subject.transfers.land({ ...request, manifest });
  };
  const before = readFiles(target.at('..'), /^$/);

  for (const name of ['..', '.git', '.GIT', 'git~1', '.g\u200cit'])
    await expect(land(tree([`40000 ${name}`, inner]))).rejects.toThrow(/hasDot/);
  await expect(land(tree(['120000 a', blob], ['40000 a', inner]))).rejects.toThrow('duplicateEntries');
  await expect(land(tree(['120000 A', blob], ['40000 a', inner]))).rejects.toThrow('through a link');
  await expect(land(inner, { ownerOnly: ['../app/a'] })).rejects.toThrow('leads out');
  await expect(land(inner, {}, { subfolder: '../app' })).rejects.toThrow('leads out');
  await expect(land(inner, { staged: 'f'.repeat(40) })).rejects.toThrow('did not arrive whole');
  await expect(target.subject.transfers.land(request)).rejects.toThrow('did not arrive whole');
  expect(readFiles(target.at('..'), /^$/)).toEqual(before);
  await expect(land(tree(['120000 up', blob]), {}, { subfolder: 'up/app' })).rejects.toThrow('through a link');
  expect(fs.readdirSync(target.at('..'))).toEqual(['app']);
  expect((await land(inner)).branch).toBe('belay/main');
});

test("M3: a description's remotes and branch are data too", async () => {
  const target = createTarget();
  const request = await pack(createRepository({ a: 'a' }), target);
  const remotes = [
    { name: 'origin', url: 'ext::true' },
    { name: '--mirror', url: 'https://example.com/a' },
    { name: 'fine', url: 'https://token@example.com/a' },
  ];
  Object.assign(request.manifest.workspace.repository ?? {}, { remotes, branch: '../../config' });
  const { path, branch } = await target.subject.transfers.land(request);
  expect(branch).toBe('belay/moved');
  expect(target.git('-C', path, 'config', '--get-regexp', 'url')).toBe('remote.fine.url https://example.com/a\n');
});

test.each([
  ['https://me:p@ss@example.com:8443/a.git?token=1', 'https://example.com:8443/a.git'],
  ['ssh://git:secret@example.com/a', 'ssh://git@example.com/a'],
  ['git@example.com:me/a.git', 'git@example.com:me/a.git'],
  ...['ext::true', 'fd::3', '-oProxyCommand=x:y', 'ssh://-oProxyCommand=x/y', 'a:-b', 'file:///a', '/a', 'x://a/b'].map(
    (url) => [url, undefined],
  ),
])('the remote %s crosses as %s', (url, clean) => {
  expect(cleanUrl(url)).toBe(clean);
});

test("a repository's ssh and https addresses identify the same one", () => {
  const urls = ['git@example.com:Me/a.git', 'https://example.com/me/a/', 'ssh://git@example.com:22/me/a.git'];
  expect(new Set(urls.map(identifyRemote))).toEqual(new Set(['example.com/me/a']));
});

test('on a disk that ignores case, files that would overwrite each other are refused', () => {
  expect(() => checkCase(['Docs/a', 'docs/b'])).not.toThrow();
  expect(() => checkCase(['Makefile', 'makefile'])).toThrow('Makefile and makefile');
  expect(() => checkCase(['BUILD', 'build/a'])).toThrow('cannot tell');
});
