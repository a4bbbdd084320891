// `belay mcp wrap`, between the SDK's client and real servers.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { type ClientOptions, type ElicitResult, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect } from 'vitest';
import { EVERYTHING, TEST_SERVER } from '../../agent/mcp-servers.ts';
import { connect, receipts, textOf, wrapServer, writePolicy } from '../mcp-client.ts';
import { isRunning, test } from '../testbed.ts';

const YES: ElicitResult = { action: 'accept', content: { allow: true } };
const ASKS = { capabilities: { elicitation: {} } };
const STATELESS: ClientOptions = { versionNegotiation: { mode: { pin: '2026-07-28' } } };

test('only tool calls are intercepted, and a question becomes an elicitation', async ({ testbed }) => {
  const machine = testbed.machine();
  writePolicy(machine, { human_in_loop: { require_confirmation: ['echo'] } });
  const client = testbed.own(await connect(wrapServer(machine, EVERYTHING), ASKS));
  const answers: (ElicitResult | undefined)[] = [YES, { action: 'decline' }, undefined];
  const asked: string[] = [];
  client.setRequestHandler('elicitation/create', ({ params }) => {
    asked.push(params.message);
    return answers.shift() ?? new Promise(() => {});
  });
  const call = async (name: string, args = {}) => textOf(await client.callTool({ name, arguments: args }));

  expect(client.getServerVersion()?.name).toContain('everything');
  const [{ uri } = { uri: '' }] = (await client.listResources()).resources;
  expect((await client.readResource({ uri })).contents).toMatchObject([{ uri }]);
  expect((await client.getPrompt({ name: 'simple-prompt' })).messages).toHaveLength(1);
  expect(await call('get-env')).toMatch(/^(?!.*BELAY_).*"HOME"/s);

  expect(await call('echo', { message: machine.env.BELAY_MODEL_KEY })).toBe('Echo: [redacted by belay]');
  expect(await call('echo', { message: 'two' })).toMatch(/denied.*rules\.human_in_loop\.require_confirmation/);
  expect(asked[1]).toMatch(/^belay: .*"message": "two"/s);
  writePolicy(machine, { human_in_loop: { require_confirmation: ['echo'], timeout_seconds: 1 } });
  expect(await call('echo', { message: 'three' })).toContain('rules.human_in_loop.timeout_seconds');
  expect(await receipts(machine)).toEqual([
    'get-env allow ok',
    'echo allow ok',
    'echo deny denied',
    'echo deny denied',
  ]);
});

test('S6: over HTTP both protocol versions are served, only to clients with the token', async ({ testbed }) => {
  const machine = testbed.device();
  writePolicy(machine, { human_in_loop: { require_confirmation: ['greet'] } });
  const wrap = machine.start(['mcp', 'wrap', '--http', '--name', 't', '--register', 'opencode', '--', ...TEST_SERVER]);
  const [, url = '', authorization = ''] = await wrap.says(/url +(\S+)\nheader +Authorization: (.*)\n/);
  const open = async (options: ClientOptions) => {
    const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization } } });
    return testbed.own(await connect(transport, options));
  };
  const [old, fresh, mute] = await Promise.all([open(ASKS), open({ ...ASKS, ...STATELESS }), open(STATELESS)]);

  const cancelled = join(machine.workspace, 'cancelled');
  const pids: number[] = [];
  for (const client of [old, fresh]) {
    client.setRequestHandler('elicitation/create', ({ params }) =>
      params.message === 'Who?' ? { action: 'accept', content: { name: 'world' } } : YES,
    );
    expect(textOf(await client.callTool({ name: 'greet' }))).toBe('Hello, world');
    writeFileSync(cancelled, 'not yet');
    const stop = new AbortController();
    await expect(
      client.callTool({ name: 'hang' }, { signal: stop.signal, onprogress: () => stop.abort() }),
    ).rejects.toThrow();
    await expect.poll(() => readFileSync(cancelled, 'utf8')).toBe('');
    pids.push(Number(textOf(await client.callTool({ name: 'pid' }))));
  }
  expect(textOf(await mute.callTool({ name: 'greet' }))).toMatch(/require_confirmation.*cannot put that question/);
  const subscription = await mute.listen({ toolsListChanged: true });
  expect(subscription.honoredFilter).toEqual({ toolsListChanged: true });
  await expect(old.callTool({ name: 'crash' })).rejects.toThrow('has ended (exit status 3)');

  const initialize = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params: {} });
  const post = (headers: Record<string, string>, to = url, body = initialize) =>
    new Promise((resolve, reject) => {
      const sent = request(to, { method: 'POST', headers }, ({ statusCode, headers: { date: _, ...rest } }) =>
        resolve({ statusCode, ...rest }),
      );
      sent.on('error', reject).end(body);
    });
  const refusals = await Promise.all([
    post({}),
    post({ authorization: `${authorization}x` }),
    post({ authorization, host: 'rebound.test' }),
    post({ authorization, origin: 'http://page.test' }),
    post({ authorization }, `${url}/other`),
    post({ authorization }, url, `[${initialize}]`),
  ]);
  expect(refusals).toEqual(Array(6).fill({ statusCode: 404, connection: 'close', 'transfer-encoding': 'chunked' }));

  const { headers, ...entry } = JSON.parse(readFileSync(join(machine.workspace, 'opencode.json'), 'utf8')).mcp.t;
  expect(entry).toEqual({ type: 'remote', url, oauth: false });
  expect(headers.Authorization.replace(/\{file:(.*)\}/, (_: string, path: string) => readFileSync(path, 'utf8'))).toBe(
    authorization,
  );

  wrap.child.kill('SIGTERM');
  expect((await wrap.done).status).toBe(0);
  expect(pids.filter(isRunning)).toEqual([]);
  const each = ['t__greet allow ok', 't__hang allow stopped', 't__pid allow ok'];
  expect(await receipts(machine)).toEqual([...each, ...each, 't__greet deny denied', 't__crash allow unknown']);
});

test('batches and notifications cannot bypass the guard, and big numbers stay exact', async ({ testbed }) => {
  const machine = testbed.device({ runtime: 'deno' });
  const call = '{"jsonrpc":"2.0","method":"tools/call","params":{"name":"a","arguments":{"n":12345678901234567890}}';
  const input = `[${call},"id":1}]\r\n${call}}\n\n${call},"id":2}\n`;
  const { status, stdout } = await machine.run(['mcp', 'wrap', '--', 'sh', '-c', 'cat > heard'], { input });
  expect([status, JSON.parse(stdout).error.code]).toEqual([0, -32600]);
  expect(readFileSync(join(machine.workspace, 'heard'), 'utf8')).toBe(`${call},"id":2}\n`);

  expect(await machine.run(['mcp', 'wrap', '--', 'no-such-server'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('(no-such-server was not found)'),
  });
});

test('E4: a call with null for its parameters is refused, and no message shows a key', async ({ testbed }) => {
  const key = 'sk-of-the-model';
  const machine = testbed.device({ env: { OPENAI_API_KEY: key } });
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: null };
  const logged = { jsonrpc: '2.0', method: 'notifications/message', params: { data: key } };
  const input = `${JSON.stringify(call)}\n${JSON.stringify(logged)}\n`;
  const { status, stdout } = await machine.run(['mcp', 'wrap', '--', 'cat'], { input });
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Name the tool.*\n.*"data":"\[redacted by belay\]"/)]);
});

test('--register adds a command that works, and keeps the rest of the file', async ({ testbed }) => {
  const machine = testbed.device();
  const path = join(machine.workspace, 'opencode.json');
  const start =
    '{\r\n\t// mine\r\n\t"theme":   "dark",\r\n\t"mcp": {\r\n\t\t"own": {"type": "local", "command": ["x"]}';
  writeFileSync(path, `${start}\r\n\t}\r\n}\r\n`);
  const register = (...flags: string[]) =>
    machine.run(['mcp', 'wrap', '--register', 'opencode', ...flags, '--', 'touch', 'ran']);
  expect((await register()).stdout).toContain('touch is in ~/app/opencode.json');
  const once = readFileSync(path, 'utf8');
  expect(once.startsWith(`${start},\r\n\t\t"touch": {\r\n`)).toBe(true);

  const [again, taken] = [await register(), await register('--name', 'own')];
  expect([again.status, taken.status, readFileSync(path, 'utf8')]).toEqual([0, 1, once]);
  const { command } = JSON.parse(once.replace('// mine', '')).mcp.touch;
  expect(existsSync(join(machine.workspace, 'ran'))).toBe(false);
  await machine.run(command.slice(command.indexOf('mcp')));
  expect(existsSync(join(machine.workspace, 'ran'))).toBe(true);

  writeFileSync(path, JSON.stringify({ mcp: { touch: { type: 'local', command, environment: { MINE: '1' } } } }));
  machine.env.BELAY_HOME = machine.belayHome;
  await register();
  const { environment } = JSON.parse(readFileSync(path, 'utf8')).mcp.touch;
  expect(environment).toEqual({ MINE: '1', BELAY_HOME: machine.belayHome });
});
