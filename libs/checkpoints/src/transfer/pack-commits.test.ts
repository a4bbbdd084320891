import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { createRepository } from '../worktree/test-worktree.ts';
import { createClone, createTarget, pack, readFiles } from './test-move.ts';

test.for([
  ['a clone', createClone],
  ['no clone', createTarget],
])('commits that went ahead to %s still serve after an amend, and are not packed again', async ([, create]) => {
  const source = createRepository({ a: 'a' });
  const target = create(source);
  const commit = (files, ...flags) => {
    source.write(files);
    source.git('add', '.');
    source.git('commit', '-m', 'Work', ...flags);
  };
  commit({ large: randomBytes(100_000).toString('hex') });
  commit({ a: 'first try' });
  const meanwhile = () => {
    commit({ a: 'second try' }, '--amend');
    source.write({ b: 'uncommitted' });
  };
  const request = await pack(source, target, { meanwhile });
  expect(request.manifest.aheadBytes).toBeGreaterThan(100_000);
  expect(request.manifest.bytes).toBeLessThan(5_000);
  const { transfers } = target.subject;
  await expect(transfers.land({ ...request, aheadFile: undefined })).rejects.toThrow(/0 of \d+ bytes/);
  expect(readFiles((await transfers.land(request)).path)).toEqual(readFiles(source.workspace));
});
