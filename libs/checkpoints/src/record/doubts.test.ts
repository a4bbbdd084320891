import { expect, test } from 'vitest';
import { contents, createWorkspace } from '../test-workspace.ts';

/** Runs an outside agent's turn, during which these files are written, and in which it reports these edits. */
async function runTurn(place, files, edits, hasRunCommand, early?) {
  const { turn } = place.next(early);
  await place.subject.beforeChange(turn, early && (() => ({ since: 0, paths: [] })));
  const reported = edits.map(([name, oldText, newText]) => ({ path: place.at(name), oldText, newText }));
  turn.reported = {
    hasRunCommand,
    paths: new Set(reported.map(({ path }) => path)),
    edits: new Map([['a', reported]]),
  };
  place.write(files);
  await place.subject.afterTurn(turn);
}

test('W2: an undo leaves what an agent that ran no command did not report, until the file is named', async () => {
  const place = createWorkspace();
  place.write({ edited: '\tone\r\ntwo\r\n', mine: 'old', gone: 'old' });
  place.commit();
  const files = { edited: '\tone\r\n$&\r\n', 'new/file': 'agent', mine: 'the user', gone: null, 'notes/a': 'the user' };
  const edits = [
    ['edited', '  one\ntwo', '  one\n$&'],
    ['new/file', undefined, 'agent'],
  ];
  await runTurn(place, files, edits, false);
  const { title } = await place.command('/undo');
  expect(title).toContain('The agent did not report changing these, so they stay: gone, mine and notes/a.');
  expect(title).not.toContain('may include');
  expect(['new', 'gone'].map(place.has)).toEqual([false, false]);
  expect(['edited', 'mine', 'notes/a'].map(place.read)).toEqual(['\tone\r\ntwo\r\n', 'the user', 'the user']);
  expect((await place.command('/undo mine')).title).toContain('may include your own edits: mine.');
  expect(place.read('mine')).toBe('old');
});

test.for(['/undo', '/restore 1'])("W2: %s names the files whose changes may be the user's", async (command) => {
  const place = createWorkspace();
  const unloaded = new AbortController().signal;
  place.write({ replaced: 'one\n', formatted: 'one\n', both: 'one\ntwo\n', clear: 'one\n' });
  place.commit();
  await place.turn({}, { unloaded });
  // The agent goes on by itself, and gets to these after the user and before the checkpoint.
  place.write({ replaced: 'the user\nagent\n', formatted: 'THE USER\n' });
  const edits = [
    ['replaced', undefined, 'the user\nagent\n'],
    ['both', 'one', 'agent'],
    ['clear', 'one', 'agent'],
  ];
  await runTurn(place, { both: 'agent\nthe user\n', clear: 'agent\n' }, edits, true, { unloaded });
  const before = contents(place.workspace);
  const { title } = await place.command(
    command.replace('1', String(place.subject.list(place.next().turn.conversation)[0]?.number)),
  );
  expect(title).toContain('may include your own edits: both, formatted and replaced.');
  await place.command('/undo');
  expect(contents(place.workspace)).toEqual(before);
});
