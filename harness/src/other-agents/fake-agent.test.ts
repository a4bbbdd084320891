// How belay runs an outside agent, including its crashes and errors, using the fake agent.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Home } from '@belay/home';
import { receipts, writePolicy } from '../journeys/mcp-client.ts';
import { put } from '../journeys/sandbox/fixtures.ts';
import { isRunning, open, type Testbed, talk, test } from '../journeys/testbed.ts';
import type { Machine, MachineOptions } from '../machine.ts';
import { until } from '../until.ts';
import type { ReceivedPrompt } from './fake-agent.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const MINE = ['--agent', 'mine'];

function machineOf(testbed: Testbed, options?: MachineOptions) {
  const machine = testbed.machine(options);
  const command = `exec '${process.execPath}' '${join(import.meta.dirname, 'fake-agent.ts')}'`;
  const config = `ollama_api_key = "belays-own"\n[agents]\nmine = "${command}"\ndud = "echo no rope >&2; exit 4"\n`;
  writeFileSync(new Home({ BELAY_HOME: machine.belayHome }).prepare().config, config);
  return machine;
}

const heard = ({ home }: Machine): ReceivedPrompt[] =>
  readFileSync(join(home, 'heard.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const flag = ({ home }: Machine, name: string) => writeFileSync(join(home, name), '');
const latest = (machine: Machine) => heard(machine).at(-1) as ReceivedPrompt;
const gone = (...pids: number[]) =>
  until(
    () => !pids.some(isRunning),
    () => `${pids} to end`,
  );

test.concurrent.for(['node', 'deno'] as const)(
  'on %s, all that an agent says is shown, from one process that has its own keys and ends with the engine',
  async (runtime, { testbed, expect }) => {
    const machine = machineOf(testbed, { runtime, env: { OPENAI_API_KEY: 'sk-the-agents-own' } });
    writeFileSync(join(machine.workspace, 'dot.png'), Buffer.from(PNG, 'base64'));
    const first = await machine.json([...MINE, '--attach', 'dot.png', '--once', 'everything']);
    expect(first).toMatchObject({ reply: 'All done.', calls: [{ tool: 'bash', subject: 'make', status: 'failed' }] });
    expect(latest(machine)).toMatchObject({ text: expect.stringContaining('/dot.png'), images: ['image/png'] });

    const second = await machine.run(['--model', 'large', '--once', 'settings']);
    expect(second.stdout).toBe('large careful OPENAI_API_KEY\n');
    const [exported, listed, status] = await Promise.all([
      machine.run(['export', '--json']),
      machine.run(['ls']),
      machine.run(['status']),
    ]);
    expect(exported.stdout).toMatch(/Pondering.*Tie in.*running.*built with \[redacted by belay\].*exit 2/s);
    expect(exported.stdout).not.toContain('sk-the-agents-own');
    expect(listed.stdout).toContain('A fine title');
    expect(status.stdout).toMatch(/mine, dud; the guard sees only the calls .* asks about.*\$0\.25 spent/s);
    expect(await receipts(machine)).toEqual([]);

    expect(new Set(heard(machine).map(({ pid }) => pid)).size).toBe(1);
    await machine.run(['engine', 'stop']);
    await gone(latest(machine).pid);
  },
);

test.concurrent('each file of a request is checked, and the agent never gets "always"', async ({ testbed, expect }) => {
  const machine = machineOf(testbed);
  writePolicy(machine, { forbidden_paths: { patterns: ['**/.env'] } });
  const window = await open(machine, MINE);
  await window.send('edit a.txt');
  await window.shows(/Change this file\?.*- ?one.*\+ ?two/s);
  await window.answer('a');
  await window.shows('Heard allow_once.');
  await window.send('edit b.txt .env');
  await window.shows('Heard reject_once.');
  await window.send('edit .claude/settings.json');
  await window.shows('Write to .claude?');
  await window.answer('n');
  await window.loses('esc stops');
  const judged = ['edit allow ok', 'edit deny denied', 'edit allow stopped', 'edit deny denied'];
  expect(await receipts(machine)).toEqual(judged);
});

test.concurrent("H1, H2: a settings file's denial and a policy's hook hold for its requests", async ({
  testbed,
  expect,
}) => {
  const machine = machineOf(testbed);
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'exit 2' }] }] };
  put(machine.home, { '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Edit(a.txt)'] }, hooks }) });
  writePolicy(machine, { hook: { matcher: 'Edit', command: 'if grep -q b.txt; then exit 2; fi' } });
  for (const name of ['a.txt', 'b.txt', 'c.txt']) await machine.run([...MINE, '--yes', '--once', `edit ${name}`]);
  // The agent runs the hooks in its own settings itself, so belay did not run the one that denies everything.
  expect(await receipts(machine)).toEqual(['edit deny denied', 'edit deny denied', 'edit allow ok']);
});

test.concurrent("the user can use the agent's modes and commands, and a fork gets its own session", async ({
  testbed,
  expect,
}) => {
  const machine = machineOf(testbed);
  const window = await open(machine, MINE);
  const say = async (message: string, reply: string | RegExp) => {
    await window.send(message);
    await window.shows(reply);
    await window.loses('esc stops');
  };
  await say('hello', 'Noted.');
  await window.send('/mode bold');
  await say('!echo $((6 * 7))', '42');
  await say('settings', 'small bold');
  expect(latest(machine).text).toMatch(/^<belay>.*42.*<\/belay>\n\nsettings$/s);
  await say('/compact', /\/compact\n.*Noted/s);
  expect(latest(machine).text).toBe('/compress');

  await say('/fork', 'This is a fork');
  await say('onwards', /onwards\n.*Noted/s);
  expect(latest(machine).text).toMatch(/Person: hello\n\nAgent: Noted\..*<\/belay>\n\nonwards$/s);
  expect(new Set(heard(machine).map(({ session }) => session)).size).toBe(2);

  expect(await machine.run(['--once', '/undo'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no /undo'),
  });
  await machine.output(['--once', ' /undo']);
  expect(latest(machine).text).toContain('/undo');
});

test.concurrent('a crashed agent reloads, repeats nothing, and is told which outcome is unknown', async ({
  testbed,
  expect,
}) => {
  const machine = machineOf(testbed);
  const { status, stdout, stderr } = await machine.run([...MINE, '--once', 'crash']);
  expect([status, stdout]).toEqual([0, 'Nearly\n\nWent on.\n']);
  expect(stderr).toMatch(/unknown.*cut off.*mine ended unexpectedly \(exit status 9: Error: out of rope\)/s);
  const [before, after] = heard(machine);
  expect(after).toMatchObject({ session: before?.session, text: expect.stringMatching(/deploy\n.*unknown/s) });

  flag(machine, 'doomed');
  flag(machine, 'amnesia');
  const doomed = await machine.run(['--once', 'crash']);
  expect([doomed.status, doomed.stderr]).toEqual([1, expect.stringMatching(/could not reload.*unexpectedly 3 times/s)]);
  expect(latest(machine).text).toContain('Agent: Went on.');
});

test.concurrent.for(['engine', 'agent'])(
  'a waiting question is visibly closed when the %s dies',
  async (victim, { testbed, expect }) => {
    const machine = machineOf(testbed);
    const window = await open(machine, MINE);
    await window.send('push');
    await window.shows('deny');
    const { pid, session } = latest(machine);
    if (victim === 'engine') await machine.killEngine();
    else process.kill(pid, 'SIGKILL');
    await window.shows(/the agent that asked has gone.*Went on\./s);
    await gone(pid);
    expect(latest(machine)).toMatchObject({ session, text: expect.stringContaining('this call did not run') });
    expect(window.text).not.toContain('REPLAYED');
    expect(await receipts(machine)).toEqual(['bash ask stopped']);
  },
);

test.concurrent('E3: a stop or a crash ends an unresponsive agent and its children', async ({ testbed }) => {
  const machine = machineOf(testbed);
  const window = await open(machine, MINE);
  const children = () => [...window.text.matchAll(/Child (\d+)\./g)].map(([, pid]) => Number(pid));
  for (const [round, end] of [() => window.type('\x1b'), () => machine.killEngine()].entries()) {
    await window.send('stubborn');
    await window.shows(new RegExp(`(Child \\d+\\..*){${round + 1}}`, 's'));
    const pids = [latest(machine).pid, ...children()];
    await end();
    await gone(...pids);
    await window.loses('esc stops');
  }
});

test.concurrent('E3: an agent that exits when its stdin closes leaves no tool running', async ({ testbed }) => {
  const machine = machineOf(testbed);
  const [, child] = await machine.start([...MINE, '--once', 'careless']).says(/Child (\d+)\./);
  await machine.run(['engine', 'stop']);
  await gone(Number(child));
});

test.concurrent('each problem with an agent gives an error that says how to fix it', async ({ testbed, expect }) => {
  const machine = machineOf(testbed, { env: { PATH: '/nowhere' } });
  const complaint = async (...args: string[]) => {
    const { status, stderr } = await machine.run(args);
    return status === 1 && stderr;
  };
  const hello = ['--once', 'hello'];
  const { stderr } = await machine.run(hello, { env: { BELAY_MODEL: '', BELAY_MODEL_URL: '' } });
  expect(stderr).toMatch(/^No model is set.*with --agent mine or dud\.\n$/);
  expect(await complaint('--agent', 'clod', ...hello)).toContain('claude, codex, gemini, opencode, mine, dud or belay');
  expect(await complaint('--agent', 'dud', ...hello)).toContain('dud did not start (exit status 4: no rope)');
  flag(machine, 'logged-out');
  expect(await complaint(...MINE, ...hello)).toContain('mine is not logged in');
  rmSync(join(machine.home, 'logged-out'));
  expect(await complaint('--model', 'huge', ...hello)).toContain('mine has no model huge: use small, large.');
  expect(await complaint('--once', 'expired')).toContain('mine is not logged in');
  expect(await complaint('--once', 'broken')).toContain('mine failed (the model is on fire)');

  expect((await machine.run(['--agent', 'belay', ...hello])).stdout).toBe('Noted.\n');
  expect(JSON.stringify(testbed.model.requests())).toContain('Person: broken');
  const missing = await machine.run(['--agent', 'codex', ...hello]);
  expect([missing.status, missing.stderr]).toEqual([3, expect.stringContaining('@agentclientprotocol/codex-acp')]);
});

test.concurrent("W2, W3: an undo keeps what the user saved during an agent's question", async ({ testbed, expect }) => {
  const machine = machineOf(testbed);
  const at = (name) => join(machine.workspace, name);
  writeFileSync(at('.gitignore'), 'local.yml\n');
  writeFileSync(at('local.yml'), 'PRIVATE\n');
  const window = await open(machine, MINE);
  await window.send('rotate');
  await window.shows('Change this file?');
  writeFileSync(at('mine'), '');
  await window.answer('y');
  await window.shows('Heard allow_once.');
  await window.send('/undo');
  await window.shows('Undo “rotate” (local.yml and unasked)?');
  await window.answer('y');
  await window.shows('Restored 2 files');
  expect(readdirSync(machine.workspace)).toEqual(['.gitignore', 'local.yml', 'mine']);
  expect(readFileSync(at('local.yml'), 'utf8')).toBe('PRIVATE\n');
  expect(await machine.output(['export', '--json'])).not.toMatch(/PRIVATE|ROTATED/);
});

test.concurrent('what an agent does by itself is a turn, which is asked about and can be undone', async ({
  testbed,
  expect,
}) => {
  const machine = machineOf(testbed);
  const at = (name) => join(machine.workspace, name);
  put(machine.workspace, { kept: 'first\n', old: 'first\n' });
  const window = await open(machine, MINE);
  await talk(window, 'background', 'Started.');
  await window.shows('1 job');
  await talk(window, 'broken', 'the model is on fire');
  flag(machine, 'wake');
  await window.shows(/Job 1 \(npm test\) exited with status 2.*mine went on by itself.*git push.*deny/s);
  await window.answer('y');
  await window.shows('Woke and heard allow_once.');
  await window.loses('esc stops');
  expect(await machine.output(['export'])).toMatch(/went on by itself.*Woke and heard/s);
  await window.send('/undo');
  await window.shows('(kept, old and report)?');
  await window.answer('y');
  await window.shows('Restored 3 files');
  expect(readdirSync(machine.workspace)).toEqual(['kept', 'old']);
  expect(readFileSync(at('kept'), 'utf8')).toBe('first\n');

  // A call that outlasts its turn is a job, and an agent that never says that it is idle ends its turn by going quiet.
  await talk(window, 'linger', 'goes on as job 2');
  flag(machine, 'wake');
  await window.shows(/Job 2 \(serve\) exited with status 0.*Served\./s);
  await talk(window, 'hello');
  expect(latest(machine).text).not.toContain('by itself');
});

test.concurrent("E3: an agent's own turn can be stopped, and goes on after a crash", async ({ testbed, expect }) => {
  const machine = machineOf(testbed);
  const window = await open(machine, MINE);
  const wake = async () => {
    await window.send('background');
    await window.shows('1 job');
    await window.loses('esc stops');
    flag(machine, 'wake');
    await window.shows('deny');
  };
  await wake();
  await machine.killEngine();
  await window.shows(/the agent that asked has gone.*Went on\./s);
  expect(latest(machine).text).toMatch(/gone on by yourself.*git push.*did not run/s);
  await wake();
  window.type('\x03');
  await window.shows(/Woke and heard cancelled.*Stopped/s);
  await talk(window, 'hello');
});

test.concurrent("an agent's questions, plan choices and to-do list are drawn, and it can be steered", async ({
  testbed,
  expect,
}) => {
  const machine = machineOf(testbed);
  flag(machine, 'steerable');
  const window = await open(machine, MINE);
  await window.shows('mine · small');
  await window.send('/mode rash');
  await window.shows('choose one of careful, bold');
  window.type('\x15');
  const answer = async (message: string, card: RegExp, keys: string, reply: string) => {
    await window.send(message);
    await window.shows(card);
    window.type('\x11');
    for (const key of keys) window.type(key);
    await window.shows(reply);
    await window.loses('esc stops');
  };
  await answer('choose', /Which rope\?.*Red.*Blue/s, 'Hemp\r', '{"question_0_custom":"Hemp"}');
  await answer('propose', /Coil it\..*Ready\?.*allow_always.*reject_once/s, '1\r', 'Heard allow_always.');
  writePolicy(machine, { tool_access: { block: ['mode'] } });
  await talk(window, 'propose', 'Heard reject_once.');
  await talk(window, 'todo', 'Flake the rope');
  expect(window.text).not.toMatch(/todowrite|"status"/);

  await window.send('listen');
  await window.shows(/Listening\..*ctrl-s steers/s);
  window.type('the left\x13');
  await window.shows('Steered to the left.');
});

test.concurrent('its own /model sticks, /thinking reaches it, and a silence is explained', async ({
  testbed,
  expect,
}) => {
  const machine = machineOf(testbed, { env: { OPENAI_API_KEY: 'sk-the-agents-own' } });
  const window = await open(machine, [...MINE, '--model', 'small', '--thinking', 'high']);
  await talk(window, 'effort', 'offers no level of thinking.*Effort small low');
  await window.send('/mine:model large');
  await window.shows('Switched.');
  await talk(window, 'effort', 'Effort large high');
  await window.send('/thinking default');
  await window.shows('The level of thinking is default');
  await talk(window, 'effort', 'Effort large low');

  await window.send('outage');
  await window.shows(/HTTP 503, server error.*silent for.*enter or ctrl-s queues/s);
  await window.shows('Its last error output: Error: [redacted by belay] got no answer');
  expect(window.text).not.toContain('sk-the-agents-own');
});
