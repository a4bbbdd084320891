// Sub-agents, through the real `belay`.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../until.ts';
import { git, listResults, put, sandboxed } from '../sandbox/fixtures.ts';
import { networked } from '../sandbox/networked.ts';
import { bash, open, talk, test } from '../testbed.ts';

const task = (prompt, agent = undefined) => ({ tool: 'task', args: { title: `Do ${prompt}`, prompt, agent } });
const call = (tool, args) => ({ calls: [{ tool, args }] });
const read = ({ workspace }, name) => readFileSync(join(workspace, name), 'utf8');
const after = (name) => `until [ -e ${name} ]; do sleep 0.05; done`;
const exists = ({ workspace }, name) =>
  until(
    () => existsSync(join(workspace, name)),
    () => name,
  );
const requestsFor = ({ model }, wanted) => model.requests().filter(({ prompt }) => prompt === wanted);

test.concurrent('A1, A3: sub-agents work at once in the sandbox, can be looked at, and are undone with their parent', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed, { 'notes.txt': 'one\n' });
  const { model } = testbed;
  model.script('split it', [{ calls: [task('left'), task('right')] }, { text: 'Both are done.' }]);
  // The left one's command changes the file both before and after the right one edits it.
  model.script('left', [
    bash(`echo two >>notes.txt; touch began; ${after('edited')}; ${after('seen')}; echo four >>notes.txt`),
    { text: 'Left report.' },
  ]);
  model.script('right', [
    bash(after('began')),
    call('edit', { path: 'notes.txt', old_text: 'two\n', new_text: 'two\nthree\n' }),
    call('bash', { command: 'touch edited; sleep 600', background: true }),
    { text: 'Right report.' },
  ]);
  const window = await open(machine);
  await window.send('split it');
  await window.shows(/● task Do left · \/subagents\n +│ bash: echo two.*\n+✓ task Do right · 3 calls/);

  await window.send('/subagents left');
  await window.shows('sub-agent (/parent goes back)');
  await window.shows('● bash echo two');
  await window.send('/parent');
  await window.loses('/parent goes back');
  put(machine.workspace, { seen: '' });
  await window.shows('Both are done.');
  await window.loses('esc stops');

  expect(listResults(testbed, 'split it')).toEqual([
    'Left report.',
    'Right report.\n\n[Its jobs were stopped: touch edited; sleep 600]',
  ]);
  const [first] = requestsFor(testbed, 'left');
  expect(JSON.stringify(first.messages)).not.toContain('split it');
  expect(first.tools).not.toContain('task');
  expect(read(machine, 'notes.txt')).toBe('one\ntwo\nthree\nfour\n');
  const { conversations } = await machine.json(['ls']);
  expect(conversations).toHaveLength(1);
  expect(await machine.output(['diff', conversations[0].id])).toContain(' one\n+two\n+three\n+four\n');
  await window.send('/undo');
  await window.answer('y');
  await window.shows('Restored');
  expect(git(machine, 'status', '--short')).toBe('');
});

test.concurrent("a fork during a sub-agent's work has its finished changes, and the model is told so", async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed);
  testbed.model.script('hand over', [{ calls: [task('errand')] }]);
  testbed.model.script('errand', [bash('echo done >first'), bash(`touch began; ${after('never')}`)]);
  const window = await open(machine, [], { columns: 240 });
  await window.send('hand over');
  await exists(machine, 'began');
  await window.send('/fork --worktree other');
  await window.shows('from its last finished step');
  await talk(window, 'carry on');
  expect(read({ workspace: `${machine.workspace}-other` }, 'first')).toBe('done\n');
  expect(JSON.stringify(testbed.model.requests().at(-1).messages)).toContain(
    'The changes that it had finished are in the workspace.',
  );
});

test.concurrent("A1, A4: a sub-agent's question is its parent's, and a crash repeats nothing", async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  const { model } = testbed;
  model.script('split it', [{ calls: [task('slow'), task('asking')] }, { text: 'Both are done.' }]);
  model.script('slow', [bash('echo ran >>slow.txt; sleep 600'), { text: 'Slow report.' }]);
  model.script('asking', [bash('echo ran >>asking.txt'), bash('echo never >never.txt')]);
  model.script('not that one', [{ text: 'Understood.' }]);
  const id = (await machine.output(['start', 'split it'])).trim();
  const listEntries = async () => (await machine.json(['export', id])).entries;
  const findQuestion = (command) =>
    until(
      async () =>
        (await listEntries()).find(({ kind, subject }) => kind === 'question' && subject.text.includes(command)),
      () => `a question about ${command}`,
    );
  const answer = async (command, ...args) =>
    machine.output(['answer', id, ...args, '--question', `${(await findQuestion(command)).id}`]);

  await answer('slow.txt', 'allow');
  await exists(machine, 'slow.txt');
  await findQuestion('asking.txt');
  const board = await machine.json(['board']);
  expect(board.conversations).toMatchObject([
    { id, state: 'waiting', question: 'Sub-agent "Do asking" asks: Run this command? echo ran >>asking.txt' },
  ]);
  await machine.killEngine();
  await answer('asking.txt', 'allow');
  await answer('never.txt', 'deny', '--reason', 'not that one');
  await machine.output(['wait', id]);

  expect([read(machine, 'slow.txt'), read(machine, 'asking.txt')]).toEqual(['ran\n', 'ran\n']);
  expect(existsSync(join(machine.workspace, 'never.txt'))).toBe(false);
  expect(listResults(testbed, 'slow')[0]).toContain('its outcome is unknown');
  expect(testbed.prompts().sort()).toEqual(['asking', 'not that one', 'not that one', 'slow', 'split it']);
  const entries = await listEntries();
  expect(entries.filter(({ kind }) => kind === 'result').map(({ status }) => status)).toEqual(['ok', 'ok']);
  expect(await machine.output(['export', id])).toMatch(/"Do slow" asks.*slow\.txt.*answered: allow.*Slow report/s);

  const { subAgent } = entries.find(({ kind }) => kind === 'call');
  expect((await machine.json(['export'])).id).toBe(id);
  expect((await machine.run(['--conversation', subAgent, '--once', 'more'])).stderr).toContain("is a sub-agent's");
  await machine.output(['rm', id]);
  expect((await machine.run(['export', subAgent])).stderr).toContain('removed');
});

test.concurrent('A2: a sub-agent follows its definition, and its parent is told how each one ended', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine({ env: { BELAY_MODEL: 'gpt-6' } });
  const { model } = testbed;
  const definition = ['---', 'name: reviewer', 'description: Reviews code', 'tools: Read, Edit, Bash(git diff:*)'];
  put(machine.workspace, {
    '.claude/agents/reviewer.md': `\uFEFF${[...definition, 'model: haiku', '---', 'Be strict.'].join('\r\n')}`,
  });
  const tasks = [task('review', 'Reviewer'), task('look', 'explore'), task('break'), task('count'), task('x', 'ghost')];
  model.script('split it', [{ calls: tasks }, { text: 'All done.' }]);
  model.script('review', [call('write', { path: 'new.txt', content: '' }), { text: 'Reviewed.' }]);
  model.script('look', [{ text: 'x'.repeat(30_000), chunkSize: 10_000 }]);
  model.script('break', [{ fail: { status: 400, message: 'No luck' } }]);
  model.script('count', [bash('echo 1 >count.txt'), { text: 'Counted.' }]);
  const { status, stdout, stderr } = await machine.run(['--once', 'split it', '--yes']);

  expect([status, stdout]).toEqual([0, 'All done.\n']);
  expect(stderr).toContain('Sub-agent "Do count" asks: Run this command? echo 1 >count.txt');
  expect(stderr).toMatch(/reviewer, .*Bash\(git diff:\*\) leaves the tool out; .*has no haiku/);
  const [reviewed, long, failed, counted, unknown] = listResults(testbed, 'split it');
  expect([reviewed, counted, unknown]).toEqual([
    'Reviewed.',
    'Counted.',
    'There is no agent "ghost". Use general, explore, reviewer.',
  ]);
  expect(readFileSync(/All of it is in (.*)\]$/.exec(long)[1], 'utf8')).toHaveLength(30_000);
  expect(failed).toMatch(/^The sub-agent failed after 0 calls\. .*No luck/);
  const [review] = requestsFor(testbed, 'review');
  expect([review.tools, review.messages[0].content]).toEqual([['read', 'edit'], expect.stringContaining('Be strict.')]);
  expect(listResults(testbed, 'review')[0]).toBe('There is no tool "write". Use read, edit.');
  expect(requestsFor(testbed, 'look')[0].tools.filter((tool) => /bash|write|edit|patch/.test(tool))).toEqual([]);
});

test.concurrent('W2: of two sub-agents that replace the same file, one is told to read it again', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  put(machine.workspace, { 'owner.txt': 'nobody' });
  testbed.model.script('split it', [{ calls: [task('first'), task('second')] }, { text: 'Done.' }]);
  for (const name of ['first', 'second']) {
    const meet = bash(`touch ${name}; ${after('first')}; ${after('second')}`);
    const write = call('write', { path: 'owner.txt', content: name });
    testbed.model.script(name, [call('read', { path: 'owner.txt' }), meet, write, { text: 'Tried.' }]);
  }
  await machine.output(['--once', 'split it', '--mode', 'full']);

  const winner = read(machine, 'owner.txt');
  expect(listResults(testbed, winner)[2]).toMatch(/^Changed/);
  expect(listResults(testbed, winner === 'first' ? 'second' : 'first')[2]).toMatch(/changed .*read it again/i);
});

test.concurrent.for([
  ['auto', 2],
  ['ask', 1],
])('W2: in %s mode, of three edits that were planned together, %i go in', async ([mode, made], { testbed, expect }) => {
  const machine = testbed.machine();
  // A hook runs after a call is planned, so this one holds each edit back until all three are.
  const command = 'mkdir -p ~/met; touch ~/met/$$; until [ $(ls ~/met | wc -l) = 3 ]; do sleep 0.05; done';
  const hooks = { PreToolUse: [{ matcher: 'Edit', hooks: [{ type: 'command', command }] }] };
  put(machine.env.HOME, { '.claude/settings.json': JSON.stringify({ hooks }) });
  put(machine.workspace, { 'list.txt': 'one\ntwo\n' });
  const edits = { ALPHA: 'one', BETA: 'one', GAMMA: 'two' };
  const names = Object.keys(edits);
  testbed.model.script('split it', [{ calls: names.map((name) => task(name)) }, { text: 'Done.' }]);
  for (const [name, old_text] of Object.entries(edits))
    testbed.model.script(name, [call('edit', { path: 'list.txt', old_text, new_text: name }), { text: 'Tried.' }]);
  await machine.output(['--once', 'split it', '--mode', mode, '--yes']);

  const changed = names.filter((name) => listResults(testbed, name)[0].startsWith('Changed'));
  expect(changed).toHaveLength(made);
  expect(read(machine, 'list.txt').match(/[A-Z]+/g)).toEqual(changed);
});

test.concurrent("A2: sub-agents are in their parent's mode, and share its stop and its limit on model calls", async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine({ env: { BELAY_MODEL_CALLS: '4' } });
  const { model } = testbed;
  model.script('split it', [{ calls: [task('write')] }, { text: 'Not reached.' }]);
  model.script('write', [
    bash(`touch began; ${after('go')}`),
    call('write', { path: 'new.txt', content: '' }),
    call('list', { path: '.' }),
    call('read', { path: 'go' }),
    { text: 'Not reached.' },
  ]);
  const window = await open(machine, ['--mode', 'full']);
  await window.send('split it');
  await exists(machine, 'began');
  await window.send('/mode plan');
  await until(
    async () => / plan · /.test(window.text) && (await machine.json(['export'])),
    () => window.text,
  );
  put(machine.workspace, { go: '' });
  await window.shows(/Sub-agent "Do write" asks: This turn has made 4 model calls/);
  expect(existsSync(join(machine.workspace, 'new.txt'))).toBe(false);
  expect(requestsFor(testbed, 'write').at(-1).tools).not.toContain('propose_plan');

  const { id } = await machine.json(['export']);
  await machine.output(['stop', id]);
  await window.shows('■ task Do write');
  await window.loses('asks:');
  expect(model.requests()).toHaveLength(5);
});

test.concurrent('A2, X2: a host that a sub-agent dials is asked about in its name, and granted to the conversation', async ({
  testbed,
  expect,
}) => {
  const { machine } = await networked(testbed);
  testbed.model.script('split it', [{ calls: [task('dial')] }, bash('curl -sS one.test'), { text: 'Done.' }]);
  testbed.model.script('dial', [bash('curl -sS one.test'), { text: 'Dialled.' }]);
  const { stderr } = await machine.run(['--once', 'split it', '--yes']);

  expect(stderr.match(/.*connect to one\.test\?/g)).toEqual([expect.stringContaining('Sub-agent "Do dial" asks: ')]);
  expect([...listResults(testbed, 'dial'), ...listResults(testbed, 'split it')]).toEqual([
    'served one.test',
    'Dialled.',
    'served one.test',
  ]);
});

test.concurrent("A1, A4: a sub-agent's choice is made in its parent, even after a crash, and its plan is its own", async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  const questions = [{ question: 'Which store?', options: [{ label: 'sqlite' }, { label: 'postgres' }] }];
  testbed.model.script('split it', [{ calls: [task('choose')] }, { text: 'It has chosen.' }]);
  testbed.model.script('choose', [
    call('update_plan', { steps: [{ text: 'Pick a store', state: 'running' }] }),
    call('ask', { questions }),
    { text: 'Chosen.' },
  ]);
  const window = await open(machine);
  await window.send('split it');
  await window.shows(/Sub-agent "Do choose" asks: A question for you.*Which store\?/s);
  await machine.killEngine();
  const { id } = await machine.json(['export']);
  await machine.output(['answer', id, 'postgres']);
  await window.shows('It has chosen.');

  expect(listResults(testbed, 'choose')[1]).toContain('postgres');
  expect(window.text).not.toContain('Pick a store');
  await window.send('/subagents choose');
  await window.shows('Pick a store');
});
