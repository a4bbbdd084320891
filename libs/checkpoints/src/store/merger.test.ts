import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorkspace } from '../test-workspace.ts';
import { lines } from '../worktree/test-worktree.ts';
import { SnapshotRepo } from './snapshot-repo.ts';

test('merges that run together may share their files, and a remembered result that is gone is made again', async () => {
  const { root, workspace, settings } = createWorkspace();
  const known = new Map();
  const mergeIn = async (name: string) => {
    const repo = new SnapshotRepo(join(root, name), workspace, settings, undefined, known);
    const put = (changed = {}) => repo.put(Buffer.from(lines(changed)));
    const [ours, base, clashing] = [put({ 1: 'ours' }), put(), put({ 1: 'theirs' })];
    const hashes = await Promise.all([
      repo.merge(ours, base, put({ 10: 'one' })),
      repo.merge(ours, base, clashing),
      repo.mergeWithMarkers([ours, base, clashing], ['A', 'B', 'C']),
      repo.merge(ours, base, put({ 20: 'two' })),
      repo.mergeWithMarkers([ours, base, put({ 20: '\0' })], ['A', 'B', 'C']),
    ]);
    return Promise.all(hashes.map(async (hash) => hash && String(await repo.readBlob(hash))));
  };
  const expected = [
    lines({ 1: 'ours', 10: 'one' }),
    undefined,
    lines({ 1: '<<<<<<< A\nours\n=======\ntheirs\n>>>>>>> C' }),
    lines({ 1: 'ours', 20: 'two' }),
    undefined,
  ];
  for (const name of ['first', 'first', 'other']) expect(await mergeIn(name)).toEqual(expected);
});
