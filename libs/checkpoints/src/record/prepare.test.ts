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

test('a large workspace: a stopped preparation leaves no partial pack, and git finds a later edit', async () => {
  const here = createWorkspace();
  const names = Array.from({ length: 5001 }, (_, at) => `src/${at % 50}/${at}`);
  here.write(Object.fromEntries(names.map((name) => [name, name])));
  here.git('init');
  const written = Date.now();
  const listPartial = () => fs.globSync(join(here.home.root, 'checkpoints/*/objects/pack/tmp_*'));
  const stop = new AbortController();
  const first = here.next().turn;
  const stopped = here.subject.prepareChange(first, stop.signal);
  // On a busy machine git may finish between two looks.
  await expect.poll(() => listPartial().length > 0 || here.subject.listUnrecorded(first), { interval: 1 }).toBeTruthy();
  stop.abort();
  await stopped;
  expect(listPartial()).toEqual([]);

  // Files that have changed in the last two seconds are checked without git.
  await expect.poll(() => Date.now() - written).toBeGreaterThan(2100);
  const { turn } = here.next();
  await here.subject.prepareChange(turn, turn.signal);
  here.write({ 'src/0/0': 'mine' });
  await here.subject.beforeChange(turn);
  here.write({ 'src/1/1': 'by the command' });
  await here.subject.afterTurn(turn);
  await here.command('/undo');
  expect([here.read('src/0/0'), here.read('src/1/1')]).toEqual(['mine', 'src/1/1']);
});
