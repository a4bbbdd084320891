// The streams, errors and model lists of llama.cpp, vLLM and LM Studio, from a scripted server.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Conversation } from './conversation.ts';
import { test } from './fixtures.ts';
import { completion, type RawReply, type RawRequest, startRawModel } from './raw-model.ts';

const DONE = 'data: [DONE]\n\n';
const FINE = completion([{ content: 'Fine.' }]);
const failedWith = (text: string) => ({ status: 'failed', sentence: expect.stringContaining(text) });
const limitOf = ({ events }: Conversation) => events.findLast((event) => event.type === 'step')?.usage.contextLimit;
const stream = (deltas: object[], tail = ''): RawReply => ({ lines: completion(deltas).lines.slice(0, -1), tail });
const unstreamed = (body: object): RawReply => ({ lines: [], tail: JSON.stringify(body, null, 2) });
const call = (fields: object, name?: string, args?: unknown) => ({
  tool_calls: [{ ...fields, function: { name, arguments: args } }],
});

async function serve(chat: Conversation, answer: (request: RawRequest, index: number) => RawReply) {
  const { url, requests } = await startRawModel(answer);
  chat.settings = { BELAY_MODEL_URL: `${url}/v1`, BELAY_MODEL: 'raw' };
  return requests;
}
const replyFirst = (chat: Conversation, first: RawReply) => serve(chat, (_, index) => (index === 0 ? first : FINE));

const [X, PATH, HEAD, REST] = [{ index: 0, id: 'x' }, '{"path":"a"}', '{"path":', '"a"}'];

test.for<[string, RawReply]>([
  ['no index', completion([call({ id: 'x' }, 'read', HEAD), call({}, undefined, REST)], {}, 'tool_calls')],
  ['its id and name in every piece', completion([call(X, 'read', HEAD), call(X, 'read', REST)], {}, 'tool_calls')],
  ['a new id in every piece', completion([call(X, 'read', HEAD), call({ index: 0, id: 'y' }, undefined, REST)])],
  ['a late id', completion([call({ index: 0 }, 'read', HEAD), call(X, undefined, REST)], {}, 'tool_calls')],
  ['a late name', completion([call(X, undefined, PATH), call({ index: 0 }, 'read')], {}, 'tool_calls')],
  ['arguments as an object', completion([call(X, 'read', { path: 'a' })], {}, 'tool_calls')],
  ['{} before its arguments', completion([call(X, 'read', '{}'), call({ index: 0 }, undefined, PATH)])],
  ['finish_reason stop', completion([call(X, 'read', PATH)], {}, 'stop')],
  ['no stream', unstreamed({ choices: [{ message: call({ id: 'x' }, 'read', PATH) }] })],
  ['[DONE] and no finish_reason', stream([call(X, 'read', PATH)], DONE)],
])('a call with %s runs once', async ([, reply], { chat }) => {
  writeFileSync(join(chat.workspace, 'a'), 'an ox');
  const requests = await replyFirst(chat, reply);
  expect([await chat.send('go'), chat.retries]).toEqual([{ status: 'done' }, []]);
  expect(requests[1]?.body.messages.slice(2)).toMatchObject([
    { tool_calls: [{ function: { name: 'read', arguments: PATH } }] },
    { role: 'tool', content: expect.stringContaining('an ox') },
  ]);
});

test('a call whose arguments are {} runs', async ({ chat }) => {
  writeFileSync(join(chat.workspace, 'ox.txt'), '');
  const requests = await replyFirst(chat, stream([call(X, 'list', '{}')], DONE));
  await chat.send('go');
  expect(requests[1]?.body.messages.at(-1).content).toContain('ox.txt');
});

const [HM, YES] = [{ reasoning_content: 'Hm.' }, { content: 'Yes.' }];
const STOP = `data: ${JSON.stringify(completion([]).lines[0])}`;

test.for<[string, RawReply]>([
  ['reasoning_content', completion([HM, YES])],
  ['reasoning', completion([{ reasoning: 'Hm.' }, YES])],
  ['both of those', completion([{ ...HM, reasoning: 'Hm.' }, YES])],
  ['<think> tags', completion([{ content: '<thi' }, { content: 'nk>Hm.</th' }, { content: 'ink>\n\nYes.' }])],
  ['content in parts', completion([{ content: [{ thinking: [{ text: 'Hm.' }] }] }, { content: [{ text: 'Yes.' }] }])],
  ['a refusal', completion([HM, { refusal: 'Yes.' }])],
  ['finish_reason eos', completion([HM, YES], {}, 'eos')],
  ['no stream', unstreamed({ choices: [{ message: { ...HM, ...YES }, finish_reason: 'stop' }] })],
  ['null fields', completion([HM, { content: null, tool_calls: null }, { ...YES, tool_calls: [] }])],
  ['[DONE] and no finish_reason', stream([HM, YES], DONE)],
  ['no line end after [DONE]', stream([HM, YES], DONE.trim())],
  ['no line end after finish_reason', stream([HM, YES], STOP)],
  ['CRLF and comments', stream([HM, YES], ': ping\r\n\r\ndata:[DONE]\r\n\r\n')],
])('a reply with %s is read from one request', async ([, reply], { chat }) => {
  const requests = await replyFirst(chat, reply);
  expect(await chat.send('go')).toEqual({ status: 'done' });
  expect([chat.streamed('thought'), chat.streamed('text'), requests.length]).toEqual(['Hm.', 'Yes.', 1]);
});

const CRASH = JSON.stringify({ code: 500, message: 'Engine died' });

test.for<[string, RawReply, string]>([
  ['no ending', stream([YES]), 'cut short'],
  ['half a line', stream([YES], 'data: {"choices":[{"del'), 'cut short'],
  ['half a call', stream([call(X, 'read', HEAD)], DONE), 'cut short'],
  ['an error as data', stream([YES], `data: {"error":${CRASH}}\n\n${DONE}`), 'Engine died'],
  ['an error event', stream([YES], `event: error\ndata: {"error":${CRASH}}\n\n`), 'Engine died'],
  ['an error field', stream([YES], `error: ${CRASH}\n\n${DONE}`), 'Engine died'],
])('a stream with %s is asked for again', async ([, reply, cause], { chat }) => {
  await replyFirst(chat, reply);
  expect([await chat.send('go'), chat.retries]).toEqual([{ status: 'done' }, [expect.stringContaining(cause)]]);
});

test.for<[string, RawReply]>([
  ['a web page', { lines: [], tail: '<!doctype html>', headers: { 'content-type': 'text/html' } }],
  ['Unexpected endpoint', unstreamed({ error: 'Unexpected endpoint or method.' })],
])('a wrong address that answers 200 with %s is named, and not asked again', async ([cause, reply], { chat }) => {
  await replyFirst(chat, reply);
  expect([await chat.send('go'), chat.retries]).toEqual([failedWith(cause), []]);
});

const refusal = (error: unknown, status = 400): RawReply => ({ status, lines: [{ error }] });

test.for<RawReply>([
  refusal({ message: 'the request exceeds the available context size', n_prompt_tokens: 17_001, n_ctx: 16_384 }),
  refusal({ message: "This model's maximum context length is 16384 tokens. However, you requested 17001 tokens" }),
  refusal({ message: "You passed 17001 input tokens. However, the model's context length is only 16384 tokens" }),
  refusal({ message: 'The decoder prompt (length 17001) is longer than the maximum model length of 16384.' }),
  refusal('However, the model is loaded with context length of only 16384 tokens, which is not enough.'),
  refusal('The number of tokens to keep is greater than the context length (n_keep: 17001>= n_ctx: 16384).'),
  stream(
    [],
    'event: error\ndata: {"error":{"message":"Cannot truncate prompt with n_keep (17001) >= n_ctx (16384)"}}\n\n',
  ),
])('overflow %# is named as one, and gives the context', async (overflow, { chat }) => {
  let reply = overflow;
  await serve(chat, () => reply);
  expect(await chat.send('one')).toEqual(failedWith('too long for the 16,384 tokens'));
  reply = FINE;
  expect([await chat.send('two'), limitOf(chat)]).toEqual([{ status: 'done' }, 16_384]);
});

const [UVICORN, EXPRESS] = [{ server: 'uvicorn' }, { 'x-powered-by': 'Express' }];
const listing = (model: object) => ({ data: [{ id: 'other' }, { id: 'raw', ...model }] });
const TRAINED = { max_context_length: 262_144 };

test.for<[string, Record<string, string>, string, object, number, number]>([
  [
    'llama.cpp',
    { server: 'llama.cpp' },
    '/props?model=raw',
    { default_generation_settings: { n_ctx: 20_000 } },
    20_000,
    2,
  ],
  ['vLLM', UVICORN, '/v1/models', listing({ max_model_len: 200_000 }), 200_000, 2],
  ['LM Studio', EXPRESS, '/api/v0/models', listing({ ...TRAINED, loaded_context_length: 20_000 }), 20_000, 2],
  ['LM Studio while it loads', EXPRESS, '/api/v0/models', listing(TRAINED), 128_000, 2],
  ['a gateway', UVICORN, '/v1/models', listing({}), 128_000, 1],
])('%s is asked for its context', async ([, headers, asked, answer, context, times], { chat }) => {
  const requests = await serve(chat, ({ path }) =>
    path === asked ? { lines: [], tail: JSON.stringify(answer) } : { ...FINE, headers },
  );
  await chat.send('one');
  await chat.send('two');
  expect([limitOf(chat), requests.length]).toEqual([context, 2 + times]);
});

test.for<[RawReply, string]>([
  [refusal({ message: 'tools param requires --jinja flag' }, 500), 'start llama-server with --jinja'],
  [refusal({ message: '"auto" tool choice requires --enable-auto-tool-choice' }), 'start vLLM with'],
  ...[
    `Let me look.\n<tool_call>\n{"name": "read", "arguments": ${PATH}}\n</tool_call>\n`,
    '<function=read>\n<parameter=path>a</parameter>\n</function>',
    `[TOOL_CALLS]read[ARGS]${PATH}`,
  ].map((content): [RawReply, string] => [completion([{ content }]), 'passed on as text']),
])('server %#, which cannot make tool calls, fails at once', async ([reply, cause], { chat }) => {
  const requests = await serve(chat, () => reply);
  expect([await chat.send('go'), requests.length]).toEqual([failedWith(cause), 1]);
});

test.for([
  'Qwen writes:\n```\n<tool_call>{"name": "read"}</tool_call>\n```\nSee [1]',
  'It prints <tool_call>{"name": "read"}</tool_call>',
  '<tool_call>{"name": "get_weather"}</tool_call>',
])('%j is an ordinary reply', async (content, { chat }) => {
  await replyFirst(chat, completion([{ content }]));
  expect(await chat.send('go')).toEqual({ status: 'done' });
});

test('roles alternate in the first request after a failed turn, with or without results', async ({ chat }) => {
  const replies = [refusal('No'), completion([call(X, 'list', '{}')]), refusal('No')];
  const requests = await serve(chat, (_, index) => replies[index] ?? FINE);
  for (const message of ['one', 'two', 'three']) await chat.send(message);
  const { messages } = requests[3]?.body ?? {};
  expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'assistant', 'user']);
  expect([messages[1].content, requests.length]).toEqual([expect.stringMatching(/^one\n.*\ntwo$/s), 4]);
});
