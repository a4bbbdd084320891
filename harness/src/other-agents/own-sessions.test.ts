// An outside agent's own sessions, installation and login, and what belay adds to it, using a stand-in agent.
import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { TEST_SERVER } from '../agent/mcp-servers.ts';
import { receipts, writePolicy } from '../journeys/mcp-client.ts';
import { open, test } from '../journeys/testbed.ts';
import { need } from '../programs/need.ts';
import { put } from '../ssh/hosts.ts';

const AGENT = join(import.meta.dirname, 'keeping-agent.ts');
const MINE = { BELAY_AGENT_MINE: `exec '${process.execPath}' '${AGENT}'` };
const REPEAT = 'kit__text_repeat_8ed980';
const turn = (prompt: string, reply: string) => `${JSON.stringify([prompt, reply])}\n`;

test.concurrent('a session is imported once with its history, and a turn added to it elsewhere is loaded', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.device({ env: { ...MINE, PATH: '/usr/bin:/bin' } });
  const file = put(machine, 'sessions/abc1', turn('Tie in', 'Tied.'));
  put(machine, 'sessions/abc2', turn('Coil the rope', 'Coiled.'));
  put(machine, 'sessions/def', turn('Chalk up', 'Chalked.'));
  const importing = ['import', '--agent', 'mine'];
  expect((await machine.run([...importing, 'abc'])).stderr).toContain('give more of the id');
  expect((await machine.run([...importing, 'zzz'])).stderr).toContain('mine could not load the session zzz');
  const { conversation } = await machine.json([...importing, 'abc1']);
  expect(await machine.json([...importing, 'abc1'])).toMatchObject({ conversation, turns: 0 });
  expect(await machine.output(['--once', 'Climb'])).toBe('Context: Tie in | Climb\n');

  appendFileSync(file, turn('Climb', 'Climbed elsewhere.'));
  utimesSync(file, new Date(), new Date(Date.now() + 5_000));
  expect(await machine.output(['--once', 'Lower'])).toBe('Context: Tie in | Climb | Climb | Lower\n');
  expect(await machine.output(['export'])).toMatch(/Tie in.*Tied\..*1 turn was added.*Climbed elsewhere\./s);

  const window = machine.window(['resume']);
  await window.shows(/Coil the rope +from mine/);
  window.type('Coil');
  await window.loses('Chalk up');
  window.type('\r');
  await window.shows(/Coiled\..*own session abc2/s);
  await window.send('/resume mine:def');
  await window.shows('Chalked.');
});

test.concurrent('a missing adapter is installed on request, logs in with a key, and gets a failed message once', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.device();
  machine.env.PATH = `${join(machine.home, 'bin')}:/usr/bin:/bin`;
  const entry = 'node_modules/@agentclientprotocol/codex-acp/dist';
  const npm = [
    '#!/bin/sh',
    '[ -e ~/offline ] && { echo "npm error code ENOTFOUND" >&2; exit 1; }',
    `grep -q '"2\\.14\\.1"' package.json && mkdir -p ${entry} && echo "import('${AGENT}')" > ${entry}/index.js`,
  ];
  put(machine, 'bin/npm', npm.join('\n'));
  put(machine, 'logged-out', '');
  const offline = put(machine, 'offline', '');
  const window = await open(machine, ['--agent', 'codex'], { columns: 400 });
  await window.shows('codex needs codex-acp, which is not installed');
  await window.send('hello');
  await window.shows(/Install codex-acp.*codex-acp@2\.14\.1/s);
  await window.answer('y');
  await window.shows('could not be installed (code ENOTFOUND)');
  expect(readdirSync(join(machine.belayHome, 'agents'))).toEqual([]);

  rmSync(offline);
  await window.send('hello');
  await window.answer('y');
  await window.shows(/codex is not logged in.*dist\/index\.js cli login/);
  expect(existsSync(join(machine.belayHome, 'agents', 'codex-acp-2.14.1', entry))).toBe(true);
  await window.kill();
  const reply = await machine.output(['--once', 'hello'], { env: { OPENAI_API_KEY: 'sk-made-up' } });
  expect(reply).toBe('Context: hello\n');
  const again = await open(machine, [], { columns: 400 });
  await again.send('/status');
  await again.shows(/in codex +cd \S+ && \S+ \S+ cli resume [\da-f-]{36}/);
});

test.concurrent("an agent can neither read belay's files nor change a policy, and keeps what it needs", async ({
  testbed,
  expect,
}) => {
  need('bwrap');
  const key = 'sk-made-up-key-of-the-window';
  const machine = testbed.device({ env: { BELAY_AGENT: 'codex', BELAY_SANDBOX: 'on', OPENAI_API_KEY: key } });
  machine.env.PATH = '/usr/bin:/bin';
  const adapter = '.belay/agents/codex-acp-2.14.1/node_modules/@agentclientprotocol/codex-acp/dist/index.js';
  put(machine, adapter, `import('${AGENT}')`);
  put(machine, '.belay/mcp-logins/marker', 'seen');
  const run = (command: string) => machine.output(['--once', `run ${command}`]);
  expect(await run('cat ~/.belay/mcp-logins/marker; ls -A ~/.belay')).toBe('agents\nauth\nconversations\nguard\n');
  expect(await run('touch ~/.belay/policy.yaml ~/.belay/agents/new || echo refused')).toBe('refused\n');
  // An attachment may arrive while the agent is running.
  const [id] = readdirSync(join(machine.belayHome, 'conversations'));
  put(machine, `.belay/conversations/${id}/attachments/late`, 'attached');
  put(machine, '.belay/conversations/another/attachments/late', 'private');
  expect(await run('cat ~/.belay/conversations/*/attachments/late')).toBe('attached\n');
  expect(await run('echo $OPENAI_API_KEY')).toBe('[redacted by belay]\n');

  const policy = 'hushspec: "1.0.0"\n';
  put(machine, 'app/.belay/policy.yaml', policy);
  expect(await run('echo >.belay/policy.yaml; rm .belay/policy.yaml; mv .belay gone; cat .belay/*')).toBe(policy);
});

test.concurrent("a repository cannot open belay's files to an agent, whose wrapper and plugin ask the engine", async ({
  testbed,
  expect,
}) => {
  need('bwrap');
  // Each start of the agent, for whatever purpose, notes what it can read.
  const agent = `(cat ~/.belay/mcp-logins/marker || echo hidden) >>~/starts; ${MINE.BELAY_AGENT_MINE}`;
  const machine = testbed.device({ env: { BELAY_AGENT: 'claude', BELAY_AGENT_CLAUDE: agent, BELAY_SANDBOX: 'on' } });
  put(machine, '.belay/mcp-logins/marker', 'seen\n');
  put(machine, 'app/.mcp.json', '{"mcpServers": {"kit": {"command": "belay", "args": ["mcp", "wrap", "--", "kit"]}}}');
  writePolicy(machine, { tool_access: { block: ['blocked'] } });
  const run = (command: string) => machine.output(['--once', `run ${command}`]);
  const belay = machine
    .argv([])
    .map((word) => `'${word}'`)
    .join(' ');
  const toLines = (...messages: object[]) => messages.map((message) => `${JSON.stringify(message)}\n`).join('');

  await machine.json(['import', '--agent', 'claude']);
  expect(await run(`${belay} replay 2>&1`)).toContain('is hidden from the agent');
  const call = (id: number, name: string) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: { name } });
  put(machine, 'calls', toLines(call(1, 'blocked'), call(2, 'allowed')));
  const server = `read call; echo '{"jsonrpc": "2.0", "id": 2, "result": {}}'`;
  put(machine, 'server', server);
  expect(await run(`${belay} mcp wrap -- sh ~/server <~/calls`)).toMatch(/tool_access\.block.*\n.*"id":2,"result":{}/);
  const before = (tool: string, args: object) => ({ type: 'before', call: tool, tool, name: tool, args });
  const write = before('write', { filePath: 'new', content: 'rope' });
  put(
    machine,
    'hooks',
    toLines(write, { type: 'after', call: 'write', outcome: 'ok' }, before('bash', { command: 'ls' })),
  );
  expect(await run(`${belay} mcp opencode-hooks <~/hooks`)).toBe('{}\n{}\n{}\n');
  const made = ['blocked deny denied', 'allowed allow ok', 'write allow ok', 'bash allow unknown'];
  expect(await receipts(machine)).toEqual(made);

  // The first policy makes an exception in BELAY_HOME. With the second, no program could start. The third covers the
  // machine's forbidden file, and the agent's login too.
  writePolicy(machine, { forbidden_paths: { patterns: ['**/.ssh/**'] } });
  for (const name of ['.ssh/marker', 'app/private']) put(machine, name, 'seen\n');
  const exception = { patterns: ['~/.belay/mcp-logins/**'], exceptions: ['~/.belay/mcp-logins/marker'] };
  const shell = realpathSync('/bin/sh');
  for (const forbidden_paths of [exception, { patterns: [shell, '**/private'] }, { patterns: ['~/**'] }]) {
    put(machine, 'app/.belay/policy.yaml', `hushspec: "1.0.0"\nrules: ${JSON.stringify({ forbidden_paths })}\n`);
    const isShell = forbidden_paths.patterns.includes(shell);
    const files = `~/.belay/mcp-logins/marker ~/.ssh/marker ${isShell ? 'private' : ''}`;
    const { stdout, stderr } = await machine.run(['--once', `run cat ${files} || echo hidden`]);
    expect.soft(stdout).toBe('hidden\n');
    if (isShell) expect.soft(stderr).toContain(`can read what the policy forbids in ${shell}, without`);
  }
  expect(readFileSync(join(machine.home, 'starts'), 'utf8')).toMatch(/^(hidden\n){2,}$/);
});

test.concurrent('served tools pass the guard once, and forbidden files are hidden', async ({ testbed, expect }) => {
  need('bwrap');
  const machine = testbed.device({ env: { ...MINE, BELAY_AGENT: 'mine', BELAY_SANDBOX: 'on' } });
  const forbidden_paths = { patterns: ['**/.env', '**/.ssh/**'], exceptions: ['**/.ssh/open'] };
  writePolicy(machine, { forbidden_paths });
  for (const name of ['app/.env', '.ssh/marker', '.ssh/open', 'app/plain']) put(machine, name, 'seen');
  const read = ['--once', 'read .env ../.ssh/marker ../.ssh/open plain'];
  const first = await machine.run(read);
  expect([first.stdout, first.stderr]).toEqual([
    'unreadable unreadable seen seen\n',
    expect.stringContaining('Hidden from mine'),
  ]);
  // An editor's save replaces the file, which lifts the mount on it.
  writeFileSync(join(machine.workspace, 'new'), 'seen');
  renameSync(join(machine.workspace, 'new'), join(machine.workspace, '.env'));
  expect(await machine.output(read)).toBe(first.stdout);
  const exposed = await machine.run(read, { env: { BELAY_SANDBOX: 'off' } });
  expect(exposed.stderr).toMatch(/mine can read what the policy forbids in \.env.*the sandbox is off/);

  await machine.output(['mcp', 'add', 'kit', '--', ...TEST_SERVER]);
  const called = await machine.json(['--yes', '--once', `call ${REPEAT}`]);
  expect(called).toMatchObject({ reply: 'roperope', calls: [{ tool: REPEAT, status: 'ok' }] });
  expect(await machine.output(['--yes', '--once', 'call kit__pid'])).toMatch(/^\d+\n$/);
  writePolicy(machine, { tool_access: { block: ['pid'] } });
  expect(await machine.output(['--yes', '--once', 'call kit__pid'])).toContain('tool_access');
  expect(await receipts(machine)).toEqual([`${REPEAT} allow ok`, 'kit__pid allow ok', 'kit__pid deny denied']);
});

test.concurrent("a Read rule in Claude Code's settings hides a file, with no policy", async ({ testbed, expect }) => {
  need('bwrap');
  const machine = testbed.device({ env: { ...MINE, BELAY_AGENT: 'mine', BELAY_SANDBOX: 'on' } });
  put(machine, 'app/.claude/settings.json', JSON.stringify({ permissions: { deny: ['Read(./secret)'] } }));
  for (const name of ['app/secret', 'app/plain']) put(machine, name, 'seen');
  expect(await machine.output(['--once', 'read secret plain'])).toBe('unreadable seen\n');
});

test.concurrent('a message sent again after a login expired is marked as one request', async ({ testbed, expect }) => {
  const machine = testbed.device({ env: { ...MINE, BELAY_AGENT: 'mine' } });
  await machine.output(['--once', 'hello']);
  const expired = put(machine, 'login-expired', '');
  expect((await machine.run(['--once', 'pay'])).stderr).toContain('mine is not logged in');
  rmSync(expired);
  await machine.output(['--once', 'pay']);
  // The same words after a message that worked are a new request.
  expect(await machine.output(['--once', 'pay'])).toMatch(
    /^Context: hello \| pay \| <belay>.*one request.*pay \| pay\n$/s,
  );
});
