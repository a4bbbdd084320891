// `/mcp`, servers' prompts as commands, and their elicitations as questions.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ASKING_SERVER, EVERYTHING, TEST_SERVER } from '../../agent/mcp-servers.ts';
import { put } from '../sandbox/fixtures.ts';
import { isRunning, open, test } from '../testbed.ts';
import { OUTSIDE_AGENT } from '../worktrees/fixtures.ts';

const WIDE = { columns: 140, rows: 60 };
const entry = ([command, ...args], ...more) => ({ command, args: [...args, ...more] });
const list = (mcpServers) => JSON.stringify({ mcpServers });
const lastSent = (testbed) =>
  JSON.stringify(
    testbed.model
      .requests()
      .findLast(({ tools }) => tools?.length)
      ?.messages.at(-1),
  );

function script(testbed, message, tool, args = {}) {
  testbed.model.script(message, [{ calls: [{ tool, args }] }, { text: `Finished ${message}.` }]);
}

async function fill(window, keys) {
  window.type('\x11');
  window.type(keys);
  window.type('\r');
}

test('a remote window shows each state, restarts a server, and completes and sends a prompt', async ({ testbed }) => {
  const { local, remote, at } = await testbed.pair();
  const broken = entry([process.execPath, '-e', 'console.error("Error: no rope"); process.exit(3)']);
  put(remote.belayHome, {
    'mcp.json': list({
      all: { ...entry(EVERYTHING), trust: true },
      broken,
      off: { ...broken, disabled: true },
      bad: {},
    }),
  });
  put(remote.workspace, { '.mcp.json': list({ own: entry(TEST_SERVER) }) });
  const window = await open(local, at, WIDE);
  const state = async (wanted) => {
    const ask = async () => {
      await window.send('/mcp');
      await window.shows('/mcp NAME lists');
      return window.text;
    };
    await expect.poll(ask, { timeout: 20_000, interval: 500 }).toMatch(wanted);
  };
  await state(
    /all +ready: \d+ tools, 4 prompts, \d+ resources\n.*trust.*\n.*Left out.*MCP task.*\n.*broken +failed: .*no rope/,
  );
  expect(window.text).toMatch(/own +not started: .*approval\n.*off +disabled/);
  expect(window.text).toContain('The server bad in');

  await window.send('/mcp restart own');
  await window.shows('start own');
  await window.answer('n');
  await window.loses('esc stops');
  await state(/own +denied/);
  await window.send('/mcp restart own');
  await window.answer('y');
  await window.shows('The MCP server own is ready: 6 tools, 0 prompts.');
  await window.loses('esc stops');

  await window.send('/all:args-prompt');
  await window.shows('/all:args-prompt needs city (Name of the city).');
  window.type('/all:completable-prompt Eng');
  await window.shows('› /all:completable-prompt Eng');
  window.type('\t');
  await window.shows('Engineering');
  window.type('\x15');
  await window.send('/all:args-prompt "New York" state=NY');
  await window.shows('Noted.');
  expect(lastSent(testbed)).toContain("What's weather in New York, NY?");
});

test("a shared server's questions reach the conversation that called it, and close with their call", async ({
  testbed,
}) => {
  const machine = testbed.machine();
  put(machine.belayHome, { 'mcp.json': list({ crag: entry(ASKING_SERVER), modern: entry(TEST_SERVER, 'stateless') }) });
  const file = join(machine.workspace, 'outcomes');
  const outcomes = () => (existsSync(file) ? readFileSync(file, 'utf8') : '');
  const recorded = (text) => expect.poll(outcomes, { timeout: 20_000 }).toContain(text);
  const lastPid = () => Number([...outcomes().matchAll(/pid (\d+)/g)].at(-1)[1]);
  const [one, two] = [
    await open(machine, ['--new', '--mode', 'full'], WIDE),
    await open(machine, ['--new', '--mode', 'full'], WIDE),
  ];
  const finished = async (window, message) => {
    await window.shows(`Finished ${message}.`);
    await window.loses('esc stops');
  };
  const call = async (window, message, tool, args, shown) => {
    script(testbed, message, tool, args);
    await window.send(message);
    await (shown ? window.shows(shown) : finished(window, message));
  };
  const rate = (window, route) => call(window, route, 'crag__rate', { route }, `crag asks: How hard is ${route}?`);

  await rate(one, 'arete');
  await rate(two, 'slab');
  await fill(one, '7');
  await recorded('arete: accept {"grade":7}');
  await two.send('no');
  await recorded('slab: decline');
  expect(one.text).not.toContain('slab');
  await finished(one, 'arete');
  await two.loses('esc stops');

  // While another conversation's call runs, only the stateless protocol says whose question it is.
  await call(two, 'linger', 'crag__wait', {}, 'crag__wait');
  await recorded('waiting');
  await call(one, 'crack', 'crag__rate', { route: 'crack' });
  await recorded('crack: cancel');
  await one.shows('several conversations');
  put(machine.workspace, { go: '' });
  await finished(two, 'linger');
  await call(two, 'stall', 'modern__hang', {}, 'hanging');
  await call(one, 'salute', 'modern__greet', {}, 'modern asks: Who?');
  await fill(one, 'you');
  await finished(one, 'salute');
  expect(lastSent(testbed)).toContain('Hello, you');

  await one.send('/crag:log-climb');
  await one.shows('How hard is the climb?');
  await fill(one, '5');
  await expect.poll(() => lastSent(testbed), { timeout: 20_000 }).toContain('the climb: accept');
  await one.loses('esc stops');

  await call(one, 'script', 'crag__visit', { url: 'file:///sign-in' });
  await recorded('file:///sign-in: cancel');
  await call(one, 'page', 'crag__visit', { url: 'http://127.0.0.1/in' }, 'open http://127.0.0.1/in');
  put(machine.workspace, { visited: '' });
  await recorded('http://127.0.0.1/in: accept');
  await finished(one, 'page');

  await rate(one, 'roof');
  one.type('\x1b');
  await recorded('roof: cancel');
  await one.loses('esc stops');

  await call(one, 'before', 'crag__pid');
  const first = lastPid();
  await one.send('/mcp restart crag');
  await one.shows('The MCP server crag is ready');
  expect(isRunning(first)).toBe(false);
  await call(one, 'after', 'crag__pid');
  await rate(one, 'chimney');
  process.kill(lastPid(), 'SIGKILL');
  await finished(one, 'chimney');
  expect(lastSent(testbed)).toContain('was lost during this call');
});

test("the open menu gets a slow server's prompts, and /agent takes only a name that exists", async ({ testbed }) => {
  const machine = testbed.machine();
  const slow = ['sh', '-c', 'until [ -e ~/go ]; do sleep 0.1; done; exec "$@"', 'sh', ...EVERYTHING];
  put(machine.belayHome, { 'mcp.json': list({ slow: entry(slow) }) });
  const window = await open(machine, [], WIDE);
  window.type('/slow:');
  await window.shows('the server is starting');
  put(machine.home, { go: '' });
  await window.shows('/slow:args-prompt');
  window.type('\x15');

  await window.send('/agent goose');
  await window.shows('There is no agent goose');
  put(machine.belayHome, { 'config.toml': '[agents]\ngoose = "goose acp"\n' });
  await window.send('/agent goose');
  await window.shows('The agent is goose');
});

test('/mcp restarts and shows the servers that an outside agent is given', async ({ testbed }) => {
  const machine = testbed.machine({ env: OUTSIDE_AGENT });
  put(machine.belayHome, { 'mcp.json': list({ kit: entry(TEST_SERVER) }) });
  const window = await open(machine, ['--agent', 'mine'], WIDE);
  await window.send('/mcp');
  await window.shows(/kit +not started/);
  await window.send('/mcp restart kit');
  await window.shows('The MCP server kit is ready');
  await window.send('/mcp kit');
  await window.shows('Tools: pid, text.repeat');
});
