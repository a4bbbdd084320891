// Whatever a command does without a question can be undone or rebuilt (W1).
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { open, test } from '../testbed.ts';
import { git, listResults, put, runTurn, sandboxed, scriptCalls } from './fixtures.ts';

const listFiles = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .map((path) => `${path.slice(folder.length + 1)} ${readFileSync(path).subarray(0, 20).toString('hex')}`)
    .sort();

test.concurrent('W1: after a command deletes all that it can, /undo brings back everything but rebuildable folders', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed, {
    '.gitignore': '.env\ndata\nlocal\n*.bin\nnode_modules\n',
    'src/a.js': 'a',
    '.envrc': 'x',
  });
  const { workspace } = machine;
  const many = Object.fromEntries(Array.from({ length: 1100 }, (_, at) => [`data/${at}`, `${at}`]));
  put(workspace, {
    ...many,
    '.env': 'A=1',
    'local/db.sqlite': 'db',
    'draft.md': 'mine',
    'src/deep/big.bin': '',
    'node_modules/x/i.js': 'x',
    'vendor/lib/file': 'v',
  });
  truncateSync(join(workspace, 'src/deep/big.bin'), 20 * 2 ** 20);
  git(machine, '-C', 'vendor/lib', 'init', '-q');
  const before = listFiles(workspace);

  const { questions } = await runTurn(testbed, machine, ['mv src moved; chmod -R u+w .; find . -mindepth 1 -delete']);

  expect([questions, existsSync(join(workspace, 'draft.md')), existsSync(join(workspace, '.env'))]).toEqual([
    [],
    false,
    false,
  ]);
  const window = await open(machine);
  await window.send('/undo');
  await window.answer('y');
  await window.shows('Restored');
  expect(listFiles(workspace)).toEqual(before.filter((line) => !line.startsWith('node_modules')));
});

test.concurrent('W1: packages that are hard links into a store are read-only', async ({ testbed, expect }) => {
  const machine = sandboxed(testbed, { '.gitignore': 'node_modules\n' });
  put(machine.home, { 'store/file': 'kept' });
  mkdirSync(join(machine.workspace, 'node_modules/.pnpm/x'), { recursive: true });
  linkSync(join(machine.home, 'store/file'), join(machine.workspace, 'node_modules/.pnpm/x/index.js'));
  const { results } = await runTurn(testbed, machine, [
    'echo changed >node_modules/.pnpm/x/index.js',
    'mkdir node_modules/.cache',
  ]);
  expect(results).toEqual([expect.stringContaining('except for node_modules/.pnpm'), '[No output.]']);
  expect(readFileSync(join(machine.home, 'store/file'), 'utf8')).toBe('kept');
});

test.concurrent('W1: a new protected file is named in a warning, and what would make git run code is set aside', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed);
  const { stderr } = await runTurn(testbed, machine, [
    'mkdir -p a/.vscode; echo {} >a/.vscode/tasks.json',
    'git init -q plain',
    'git init -q bad; git -C bad config core.fsmonitor "touch ran"',
  ]);
  expect(stderr).toMatch(
    /The command created a\/\.vscode, which can run code.*created bad\/\.git\/config, which could make git/s,
  );
  const hasConfig = (name) => existsSync(join(machine.workspace, name, '.git/config'));
  expect([hasConfig('plain'), hasConfig('bad')]).toEqual([true, false]);
});

test.concurrent('W1: where no checkpoint can be made, letting commands write is one question for the conversation', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed, { '.gitignore': '*.o\n' });
  // Too many files are left out of the checkpoint for each to be made read-only.
  put(machine.workspace, Object.fromEntries(Array.from({ length: 5300 }, (_, at) => [`${at}.o`, ''])));
  const window = await open(machine);
  const denied = scriptCalls(testbed, ['touch one', 'cat README.md']);
  await window.send(denied);
  await window.shows('where /undo cannot take it back?');
  await window.answer('n');
  await window.shows('Finished.');
  expect(listResults(testbed, denied)).toEqual([
    expect.stringContaining('The workspace is read-only'),
    expect.stringContaining('Hello.'),
  ]);

  const { questions } = await runTurn(testbed, machine, ['touch one', 'touch two'], '--new', '--yes');
  expect([questions.length, existsSync(join(machine.workspace, 'two'))]).toEqual([1, true]);
});
