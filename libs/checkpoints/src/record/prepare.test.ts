// A snapshot that is taken while the model thinks.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TICK_MS } from '../files/timestamps.ts';
import { contents, createWorkspace } from '../test-workspace.ts';

async function prepared(files = {}) {
  const here = createWorkspace();
  here.write({ '.gitignore': '.env\n', '.env': 'A=1', 'src/a': 'one', 'src/b': 'one', ...files });
  here.commit();
  // A snapshot is reused only if everything in it is older than a tick.
  const written = Date.now();
  await expect.poll(() => Date.now() - written).toBeGreaterThan(2 * TICK_MS);
  const { turn, events } = here.next();
  await here.subject.prepareChange(turn, turn.signal);
  return { here, turn, events };
}

test.for([
  ['an edit of the same size', (here) => here.write({ 'src/a': 'two' })],
  ['an edit of an ignored file', (here) => here.write({ '.env': 'A=2' })],
  ['a new file', (here) => here.write({ 'src/c': 'mine' })],
  ['a deletion', (here) => here.write({ 'src/a': null })],
  ['a chmod', (here) => fs.chmodSync(here.at('src/a'), 0o600)],
] as const)("W2: %s between the preparation and the command is the user's", async ([, change]) => {
  const { here, turn } = await prepared();
  change(here);
  const mine = contents(here.workspace);
  await here.subject.beforeChange(turn);
  here.write({ 'src/b': 'by the command' });
  await here.subject.afterTurn(turn);
  await here.command('/undo');
  expect(contents(here.workspace)).toEqual(mine);
});

test('a preparation makes no checkpoint and says nothing, and the command then uses its snapshot', async () => {
  const { here, turn, events } = await prepared({ 'large.bin': Buffer.alloc(20 * 2 ** 20) });
  const snapshot = here.subject.listUnrecorded(turn);
  expect([snapshot, events, here.subject.list(turn.conversation)]).toEqual([[here.at('large.bin')], [], []]);
  await here.subject.beforeChange(turn);
  expect(here.subject.listUnrecorded(turn)).toBe(snapshot);
  expect(events).toMatchObject([{ sentence: expect.stringContaining('large.bin') }]);
});

test('a folder that is not in a repository is not copied on a guess', async () => {
  const here = createWorkspace();
  here.write({ 'letter.txt': 'private' });
  const { turn } = here.next();
  await here.subject.prepareChange(turn, turn.signal);
  expect(fs.globSync(join(here.home.root, 'checkpoints/*/config'))).toEqual([]);
});
