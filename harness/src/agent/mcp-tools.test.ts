// What reaches the model from MCP servers that have odd tools, or hundreds of them.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { builtInAgent } from '@belay/agent';
import { expect, onTestFinished } from 'vitest';
import type { Step } from '../model.ts';
import { Conversation } from './conversation.ts';
import { test } from './fixtures.ts';
import { LOOSE_SERVER } from './mcp-servers.ts';
import { completion, startRawModel } from './raw-model.ts';

const call = (tool: string, args = {}): Step => ({ calls: [{ tool, args }] });
const DONE = { text: 'Done.' };
const numbered = (count: number) =>
  Array.from({ length: count }, (_, n) => ({ name: `t${n}`, description: n === 7 ? 'Sends a mail' : 'Does a job' }));
const served = (names: readonly string[] = []) => names.filter((name) => /^s__|^mcp_search$/.test(name));

function serve(chat: Conversation, server: object, entry = {}) {
  const file = join(chat.home, 'server.json');
  writeFileSync(file, JSON.stringify(server));
  mkdirSync(join(chat.home, '.belay'), { recursive: true });
  const servers = { s: { command: [...LOOSE_SERVER, file], ...entry } };
  writeFileSync(join(chat.home, '.belay', 'mcp.json'), JSON.stringify({ servers }));
}

test('a list whose cursor never advances is read once', async ({ chat, model }) => {
  serve(chat, { tools: numbered(2), nextCursor: 'same' });
  model.script('', [DONE]);
  await chat.send('go');
  expect([served(model.requests().at(-1)?.tools), chat.notices]).toEqual([['s__t0', 's__t1'], []]);
});

test('instructions and structured content reach the model, and filters and odd names hold', async ({ chat, model }) => {
  const outputSchema = { type: 'object', properties: { rows: { type: 'string' } } };
  const tools = [
    { name: 'drop' },
    { name: 'count', outputSchema },
    { name: 'find', inputSchema: { properties: { $top: {} } } },
  ];
  const results = { count: { content: [{ type: 'text', text: 'Counted.' }], structuredContent: { rows: 3 } } };
  serve(chat, { instructions: 'Count first.', tools, results }, { disabledTools: ['drop', 'dorp'] });
  const top = `_top_${createHash('sha256').update('$top').digest('hex').slice(0, 6)}`;
  model.script('', [call('s__count'), call('s__find', { [top]: 1 }), call('s__drop'), DONE]);
  expect(await chat.send('go')).toEqual({ status: 'done' });

  const last = model.requests().at(-1);
  expect(served(last?.tools)).toEqual(['s__count', 's__find']);
  expect(last?.messages[0]?.content).toContain('<mcp_server name="s">\nCount first.\n</mcp_server>');
  expect(last?.messages.filter(({ role }) => role === 'tool').map(({ content }) => content)).toEqual([
    'Counted.\n{"rows":3}',
    '{"$top":1}',
    expect.stringContaining('There is no tool'),
  ]);
  expect(chat.notices).toEqual([expect.stringContaining('has no dorp')]);
});

test('a result that the SDK would refuse still reaches the model', async ({ chat, model }) => {
  const blob = { type: 'resource', resource: { uri: 'x:a', blob: btoa('hello'), mimeType: null } };
  const content = [{ type: 'text', text: 'kept', annotations: null }, { type: 'video' }, blob];
  serve(chat, { tools: [{ name: 'odd' }], results: { odd: { content, structuredContent: [1], isError: null } } });
  model.script('', [call('s__odd'), DONE]);
  await chat.send('go');
  expect(chat.results).toMatchObject([{ status: 'ok', text: 'kept\n{"type":"video"}\nhello\n[1]' }]);
});

test("E4: an error's data reaches the model, redacted and limited like a result", async ({ chat, model }) => {
  const errors = {
    bad: { code: -32602, message: 'Invalid params', data: { field: 'rope', key: model.settings.BELAY_MODEL_KEY } },
    long: { code: -32603, message: 'Failed', data: 'trace\n'.repeat(100_000) },
  };
  serve(chat, { tools: [{ name: 'bad' }, { name: 'long' }], errors });
  model.script('', [call('s__bad'), call('s__long'), DONE]);
  await chat.send('go');
  expect(chat.results).toMatchObject([
    { status: 'failed', text: 'Invalid params\n{"field":"rope","key":"[redacted by belay]"}' },
    { status: 'failed', text: expect.stringMatching(/^Failed\ntrace\n/) },
  ]);
  expect(chat.results[1]?.text.length).toBeLessThan(100_000);
});

test.for([
  ['by name', () => "Invalid schema for function 's__t7': array schema missing items.", 1],
  ['by position', (at: number) => `tools.${at}.custom.input_schema: JSON schema is invalid.`, 1],
  ['without saying which', () => 'Request contains an invalid argument.', 8],
] as const)('a tool that a provider rejects %s is left out, once', async ([, describe, probes], { chat }) => {
  const namesIn = (body: { tools?: { function: { name: string } }[] }) =>
    body.tools?.map((tool) => tool.function.name) ?? [];
  const { url, requests } = await startRawModel(({ body }) => {
    const at = namesIn(body).indexOf('s__t7');
    return at < 0 ? completion([{ content: 'Done.' }]) : { status: 400, lines: [{ error: { message: describe(at) } }] };
  });
  chat.settings = { BELAY_MODEL_URL: `${url}/v1`, BELAY_MODEL: 'local' };
  serve(chat, { tools: numbered(20) });
  expect([await chat.send('one'), await chat.send('two')]).toEqual([{ status: 'done' }, { status: 'done' }]);

  expect(chat.notices).toEqual([expect.stringMatching(/refused the request .* s__t7 is left out/)]);
  expect(chat.streamed('text')).toBe('Done.Done.');
  const sent = requests.filter(({ body }) => body.tools?.length).map(({ body }) => body);
  const steps = sent.filter(({ messages }) => messages[0].content.startsWith('You are belay'));
  expect(steps.map((body) => served(namesIn(body)).length)).toEqual([20, 19, 19]);
  expect(sent.length - steps.length).toBeLessThanOrEqual(probes);
});

test('a rejection with another cause costs no tool, even if it names one', async ({ chat, model }) => {
  serve(chat, { tools: numbered(2) });
  model.script('', [DONE]);
  model.script('bad', [{ fail: { status: 400, message: 'The call to s__t1 was malformed' } }]);
  expect(await chat.send('bad')).toMatchObject({ status: 'failed', sentence: expect.stringContaining('malformed') });
  await chat.send('go');
  expect([chat.notices, served(model.requests().at(-1)?.tools)]).toEqual([[], ['s__t0', 's__t1']]);
});

test('among 600 tools, those that a search found outlast a crash, and any is callable after a summary', async ({
  chat,
  model,
}) => {
  serve(chat, { instructions: 'Be brief.', tools: numbered(600) });
  model.script('', [call('mcp_search', { query: 'send mails' }), call('s__t7', { to: 'a' }), DONE]);
  model.script('again', [call('s__t9', { to: 'b' }), DONE]);
  chat.onEvent = (event) => {
    if (event.type === 'step' && chat.results.length === 1) throw new Error('crash');
  };
  await expect(chat.send('go')).rejects.toThrow('crash');
  const restarted = new Conversation(builtInAgent(), model.settings);
  onTestFinished(() => restarted.remove());
  serve(restarted, { instructions: 'Be brief.', tools: numbered(600) });
  restarted.items.push(...chat.items);
  expect(await restarted.resume()).toEqual({ status: 'done' });
  await restarted.task('compact');
  await restarted.send('again');

  const [search, t7, t9] = ['mcp_search', 's__t7', 's__t9'];
  const offered = model.requests().map(({ tools }) => served(tools));
  expect(offered).toEqual([[search], [search, t7], [search, t7], [search, t7], [search], [search, t9]]);
  expect(restarted.results.slice(-2).map(({ text }) => text)).toEqual(['{"to":"a"}', '{"to":"b"}']);
  expect(model.requests().at(-1)?.messages[0]?.content).toContain('Be brief.');
});

test('a tool too large for the context is left out', async ({ chat, model }) => {
  const inputSchema = { properties: { city: { enum: Array.from({ length: 60_000 }, (_, n) => `city ${n}`) } } };
  serve(chat, { tools: [{ name: 'huge', inputSchema }, { name: 'small' }] });
  model.script('', [DONE]);
  expect(await chat.send('go')).toEqual({ status: 'done' });
  expect(chat.notices).toEqual([expect.stringContaining('s__huge is left out')]);
  expect(served(model.requests()[0]?.tools)).toEqual(['s__small']);
});
