// Asking for more than the sandbox gives (X2): paths, .git and leaving it, with the grants and receipts that follow.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { open, test } from '../testbed.ts';
import { git, listResults, put, runTurn, sandboxed, scriptCalls } from './fixtures.ts';

const policy = (rules) => `hushspec: "1.0.0"\nrules:\n${rules}\n`;
const commit = {
  command: 'date +%N >>a.txt; git add a.txt; git commit -qm second',
  access: { git: true, reason: 'To commit the fix.' },
};

test.concurrent('X2: a commit is one question, its refs are saved first, and hooks and config stay read-only', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed);
  git(machine, 'worktree', 'add', '-q', '../sibling');
  const first = git(machine, 'rev-parse', 'HEAD').trim();
  const config = readFileSync(join(machine.workspace, '.git/config'), 'utf8');
  const committed = await runTurn(testbed, machine, ['git commit --allow-empty -m no', commit], '--yes');
  expect(committed.results[0]).toContain('needs access.git');
  expect([committed.questions, git(machine, 'log', '--format=%s')]).toEqual([
    ['Let this command write to .git?'],
    'second\nfirst\n',
  ]);
  const [id] = readdirSync(join(machine.belayHome, 'conversations'));
  expect(readFileSync(join(machine.belayHome, 'conversations', id, 'refs.txt'), 'utf8')).toContain(
    `${first} refs/heads/main`,
  );
  expect(await machine.output(['replay'])).toMatch(
    /sandbox\.contained +sandbox workspace\n.*sandbox workspace +access git/s,
  );

  const attempts = [
    'git config a.b c',
    'touch .git/hooks/pre-commit',
    'mv .git/hooks .git/old',
    'git worktree prune',
    'echo /tmp >.git/commondir',
  ];
  const lingering = '(sleep 1; touch .git/late) >/dev/null 2>&1 &';
  const { stderr } = await runTurn(
    testbed,
    machine,
    [{ ...commit, command: [...attempts, lingering].join('\n') }, 'sleep 1.5'],
    '--yes',
  );
  expect(stderr).toContain('created .git/commondir, which could make git run code');
  expect(
    ['hooks/pre-commit', 'old', 'commondir', 'late'].filter((name) =>
      existsSync(join(machine.workspace, '.git', name)),
    ),
  ).toEqual([]);
  expect(readFileSync(join(machine.workspace, '.git/config'), 'utf8')).toBe(config);
  expect(git(machine, 'worktree', 'list')).toContain('sibling');
});

test.concurrent('X2: "always" covers the repository and its worktrees, until it is revoked', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed);
  const tree = join(machine.home, 'tree');
  git(machine, 'worktree', 'add', '-q', tree);
  const window = await open(machine);
  await window.send(scriptCalls(testbed, [commit]));
  await window.shows(
    /write to \.git\?.*To commit the fix\..*git commit.*always covers letting commands write to \.git/s,
  );
  await window.answer('a');
  await window.shows('Finished.');
  const inTree = async () =>
    (await machine.run(['--new', '--once', scriptCalls(testbed, [commit])], { cwd: tree })).status;
  expect([await inTree(), git(machine, 'log', '--format=%s', 'tree')]).toEqual([0, 'second\nfirst\n']);

  await window.send('/grants');
  await window.shows(/1 +letting commands write to \.git/);
  expect(await machine.json(['grants'])).toEqual({
    grants: [{ number: 1, label: 'letting commands write to .git', where: `${machine.workspace} and its worktrees` }],
  });
  expect(await machine.run(['grants', 'revoke', '2'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no grant 2'),
  });
  await machine.output(['grants', 'revoke', '1']);
  expect(await inTree()).toBe(3);
});

test.concurrent('X2: a path is granted for one command, and for no more than was asked', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed);
  put(machine.home, {
    'data/in': 'input\n',
    'data/key.private': 'MARKER\n',
    'out/.envrc': '',
    'out/.git/hooks/old': '',
    '.belay/policy.yaml': policy('  forbidden_paths:\n    patterns: ["**/*.private"]'),
  });
  const { results, questions } = await runTurn(
    testbed,
    machine,
    [
      {
        command:
          'cd ~/data; cp in ../out/copy; touch new ../out/.git/{index,hooks/new}; rm ../out/.envrc; grep -rs MARKER',
        access: { read: ['~/data'], write: ['../out'] },
      },
      'cat ~/data/in',
      { command: 'true', access: { read: ['~/data/key.private'] } },
      { command: 'true', access: { write: ['~/missing'] } },
    ],
    '--yes',
  );
  expect(questions).toEqual([
    `Let this command read ${machine.home}/data and write ${machine.home}/out? /undo may not cover that.`,
  ]);
  const names = ['out/copy', 'out/.git/index', 'out/.envrc', 'data/new', 'out/.git/hooks/new'];
  expect(names.filter((name) => existsSync(join(machine.home, name)))).toEqual(names.slice(0, 3));
  expect(results[0]).not.toContain('MARKER');
  expect(results.slice(1)).toEqual(
    ['No such file', 'forbidden_paths', 'does not exist'].map((text) => expect.stringContaining(text)),
  );
  const wide = await runTurn(
    testbed,
    machine,
    [{ command: 'ls ~/data; find ~ -name keys.json', access: { read: ['~'] } }],
    '--yes',
  );
  expect([wide.results[0].includes('in\n'), wide.results[0].includes('keys.json')]).toEqual([true, false]);
  const own = await runTurn(testbed, machine, [{ command: 'ls', access: { read: ['~/.belay'] } }], '--yes');
  expect(own).toMatchObject({ status: 3, stderr: expect.stringContaining('--yes does not cover') });
});

test.concurrent('X2: neither skip_confirmation, a time-out nor a remembered prefix lets a command leave the sandbox', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed);
  const window = await open(machine, ['--mode', 'ask']);
  await window.send(scriptCalls(testbed, ['mkdir one']));
  await window.answer('a');
  await window.shows('Finished.');
  put(machine.belayHome, {
    'policy.yaml': policy(
      '  human_in_loop:\n    skip_confirmation: [bash]\n    timeout_seconds: 0.2\n    on_timeout: allow',
    ),
  });
  const leaving = { command: `mkdir ${machine.home}/left`, access: { outside: true } };
  const { results } = await runTurn(testbed, machine, [leaving], '--mode', 'auto');
  expect([results, existsSync(join(machine.home, 'left'))]).toEqual([
    [expect.stringContaining('nobody answered in time')],
    false,
  ]);

  put(machine.belayHome, { 'policy.yaml': policy('  {}') });
  const { questions } = await runTurn(testbed, machine, [leaving], '--yes');
  expect([questions, existsSync(join(machine.home, 'left'))]).toEqual([
    ['Let this command run outside the sandbox?'],
    true,
  ]);
  expect(await machine.output(['replay'])).toContain('sandbox none  access outside');
});

test.concurrent('a path_allowlist holds at the mounts, and a tracked forbidden file leaves git status alone', async ({
  testbed,
  expect,
}) => {
  const rules =
    '  path_allowlist:\n    enabled: true\n    read: ["**"]\n    write: ["src/**"]\n  forbidden_paths:\n    patterns: ["**/*.private"]';
  const script = 'touch src/new docs/new top; echo x >>src/old.private; git status --short\n';
  const machine = sandboxed(testbed, {
    'src/old.private': '',
    'docs/a': '',
    '.belay/policy.yaml': policy(rules),
    'try.sh': script,
  });
  put(machine.workspace, { 'src/new.private': '' });
  const { results } = await runTurn(testbed, machine, ['bash try.sh']);
  expect(git(machine, 'status', '--short')).toBe('?? src/new\n?? src/new.private\n');
  expect(results[0]).toContain('\n?? src/new\n?? src/new.private\n');
});

test.concurrent('"no, use pnpm" denies the question and reaches the model before any other call', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed);
  const calls = ['npm install', 'touch next'].map((command) => ({ tool: 'bash', args: { command } }));
  testbed.model.script('install', [{ calls }]);
  const window = await open(machine, ['--mode', 'ask']);
  await window.send('install');
  await window.shows('press a key, or type "no, " and a reason');
  await window.send('no, use pnpm');
  await window.shows('Noted.');
  expect(
    testbed.model
      .requests()
      .at(-1)
      .messages.slice(-3)
      .map(({ content }) => content),
  ).toEqual([expect.stringContaining('denied this call'), expect.stringContaining('Not run'), 'no, use pnpm']);
});

test.concurrent('/add-dir adds a folder over the relay, which the file tools can change and commands can read', async ({
  testbed,
  expect,
}) => {
  const remote = sandboxed(testbed);
  put(remote.home, { 'lib/a.txt': 'shared\n' });
  const { local, at } = await testbed.pair({ remote });
  const window = await open(local, at);
  await window.send('/add-dir ~');
  await window.shows('cannot be added');
  await window.send('/add-dir ../lib');
  await window.shows(`Added ${remote.home}/lib`);
  const message = scriptCalls(testbed, [
    { tool: 'write', path: '../lib/b.txt', content: 'new' },
    'cat ../lib/*; rm ../lib/a.txt',
  ]);
  await window.send(message);
  await window.shows('Finished.');
  expect(listResults(testbed, message)[1]).toMatch(/^shared\nnew.*Read-only file system.*access\.write/s);
});
