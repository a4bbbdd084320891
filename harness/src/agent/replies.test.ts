// Replies that are empty, cut off or have ambiguous tool call ids, and servers that truncate a request.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { type Step, SUMMARY } from '../model.ts';
import type { Conversation } from './conversation.ts';
import { contents, test } from './fixtures.ts';
import { completion, startRawModel } from './raw-model.ts';

const failedWith = (text: string) => ({ status: 'failed', sentence: expect.stringContaining(text) });

async function use(chat: Conversation, answer: Parameters<typeof startRawModel>[0]) {
  const { url, requests } = await startRawModel(answer);
  chat.settings = { BELAY_MODEL_URL: `${url}/v1`, BELAY_MODEL: 'raw' };
  return requests;
}

test.for<[Step, string]>([
  [{}, 'reply was empty'],
  [{ text: ' \n' }, 'reply was empty'],
  [{ thought: 'Hm.' }, 'only thought'],
  [{ text: '<think>Hm.</think>\n' }, 'only thought'],
  [{ thought: 'Hm, and', tooLong: true }, 'limit on length before it replied'],
])('a reply of %j is asked for again, and then fails', async ([step, cause], { chat, model }) => {
  model.script('go', [step]);
  expect(await chat.send('go')).toEqual(failedWith(cause));
  expect(model.requests()).toHaveLength(3);
  expect(chat.retries).toEqual(Array(2).fill(expect.stringContaining(cause)));
  expect(chat.items).toHaveLength(1);
});

test('an empty reply counts towards the cost, and is left out of later requests', async ({ chat, model }) => {
  chat.settings = { ANTHROPIC_API_KEY: 'sk-test-0123456789', ANTHROPIC_BASE_URL: model.url };
  model.script('', [{ thought: 'Hm.' }]);
  chat.onEvent = (event) => event.type === 'retry' && model.script('', [{ text: 'Here.' }]);
  expect([await chat.send('go'), await chat.send('more')]).toEqual([{ status: 'done' }, { status: 'done' }]);
  expect(chat.events.filter(({ type }) => type === 'boundary')).toMatchObject([
    { usage: { cost: expect.any(Number) } },
  ]);
  expect(JSON.stringify(contents(model.requests()[1]))).toContain('no text and no tool call');
  expect(contents(model.requests()[2])).toEqual(['go', 'Here.', 'more']);
});

test('a call that is cut off does not run, even if it is well-formed, and those before it do', async ({
  chat,
  model,
}) => {
  const calls = ['whole', 'half'].map((name) => ({ tool: 'bash', args: { command: `touch ${name}` } }));
  model.script('go', [{ calls, tooLong: true }, { text: 'Oh.' }]);
  await chat.send('go');
  expect(readdirSync(chat.workspace)).toEqual(['whole']);
  expect(contents(model.requests()[1]).at(-1)).toMatch(/cut off at the limit.*did not run/);
});

test.for<[Step, string]>([
  [{ text: 'Goal: the per', tooLong: true }, 'limit on length, so nothing was compacted'],
  [{ text: '<think>Hm.</think>' }, 'no summary, so nothing was compacted'],
])('a summary of %j replaces nothing, and a shorter one is asked for', async ([step, cause], { chat, model }) => {
  model.script('', [{ text: 'Yes.' }]);
  model.scriptSide('summary', step);
  await chat.send('first');
  expect(await chat.task('compact')).toEqual(failedWith(cause));
  await chat.send('second');
  expect(contents(model.requests().at(-1))).toEqual(['first', 'Yes.', 'second']);

  chat.onEvent = (event) => event.type === 'retry' && model.scriptSide('summary', { text: SUMMARY });
  expect(await chat.task('compact')).toEqual({ status: 'done' });
  expect(model.sideRequests('summary').at(-1)?.messages[0]?.content).toContain('under 400 words');
  await chat.send('third');
  expect(contents(model.requests().at(-1))).toEqual([
    expect.stringMatching(/\n\nThe story so far\.<\/belay>$/),
    'third',
  ]);
});

test('a reply that the context cuts off is asked for again after a compaction', async ({ chat }) => {
  const usage = { prompt_tokens: 127_000, completion_tokens: 1_000 };
  const said = ['Yes. '.repeat(200), 'Half a', SUMMARY, 'Whole.'];
  await use(chat, (_, index) => {
    const deltas = [{ content: said[index] }];
    return index === 1 ? completion(deltas, { usage }, 'length') : completion(deltas);
  });
  await chat.send('first');
  expect(await chat.send('second')).toEqual({ status: 'done' });
  expect(chat.retries).toEqual(['The reply filled the context; asking again.']);
  expect(chat.streamed('text')).toMatch(/Whole\.$/);
});

const piece = (index: number | undefined, id: string | undefined, name: string | undefined, args: string) => ({
  tool_calls: [{ index, id, function: { name, arguments: args } }],
});
const [A, B] = ['{"path":"a"}', '{"path":"b"}'];

test.for<[string, object[]]>([
  ['one id', [piece(0, 'x', 'read', A), piece(1, 'x', 'read', B)]],
  ['one index', [piece(0, 'x', 'read', A), piece(0, 'y', 'read', B)]],
  ['one id and one index', [piece(0, 'x', 'read', A), piece(0, 'x', 'read', B)]],
  ['one id and no index', [piece(undefined, 'x', 'read', A), piece(undefined, 'x', 'read', B)]],
  ['no id', [piece(0, undefined, 'read', A), piece(1, undefined, 'read', B)]],
  [
    'one id, and pieces that alternate',
    [
      piece(0, 'x', 'read', '{"path":'),
      piece(1, 'x', 'read', '{"path":'),
      piece(0, 'x', undefined, '"a"}'),
      piece(1, undefined, undefined, '"b"}'),
    ],
  ],
  [
    'one id and one index, and names that come first',
    [piece(0, 'x', 'read', ''), piece(0, '', '', A), piece(0, 'x', 'read', ''), piece(0, '', '', B)],
  ],
  [
    'the name in every piece, and the whole call again',
    [
      piece(0, 'x', 'read', '{"path":'),
      piece(0, 'x', 'read', '"a"}'),
      piece(0, 'x', 'read', A),
      piece(1, 'y', 'read', B),
      piece(1, 'y', 'read', ''),
    ],
  ],
])('two calls with %s stay separate, and get unique ids', async ([, deltas], { chat }) => {
  for (const name of ['a', 'b']) writeFileSync(join(chat.workspace, name), name);
  const requests = await use(chat, (_, index) => completion(index < 2 ? deltas : [{ content: 'Done.' }]));
  expect(await chat.send('go')).toEqual({ status: 'done' });
  const { messages } = requests[2]?.body ?? {};
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls);
  const resultOf = ({ id }) => messages.filter((message) => message.tool_call_id === id).map(({ content }) => content);
  expect(calls.map((call) => call.function.arguments)).toEqual([A, B, A, B]);
  expect(calls.map(resultOf)).toEqual([['1\ta'], ['1\tb'], ['1\ta'], ['1\tb']]);
});

test.for([
  ['is far too low', 6000, 1500],
  ['has not grown', 600, 3000],
] as const)('a reply is discarded if the token count %s', async ([, words, counted], { chat }) => {
  writeFileSync(join(chat.workspace, 'a'), `${'word '.repeat(100)}\n`.repeat(words / 100));
  const usage = { prompt_tokens: counted };
  const requests = await use(chat, ({ body }, index) => {
    if (index === 0) return completion([piece(0, 'x', 'read', A)], { usage });
    if (index < 3) return completion([{ content: 'What task?' }], { usage });
    return completion([{ content: body.tools ? 'Done.' : SUMMARY }]);
  });
  expect(await chat.send('the task')).toEqual({ status: 'done' });
  expect(chat.retries[1]).toContain('dropped part of the conversation');
  expect(chat.events.findLast((event) => event.type === 'step')?.usage.contextLimit).toBe(4096);
  expect(JSON.stringify(requests.at(-1))).toContain('the task');
  expect(JSON.stringify(chat.items)).not.toContain('What task?');
});

test('a server that omits cached tokens from its count is retried once, then trusted', async ({ chat }) => {
  await use(chat, (_, index) =>
    completion([{ content: 'Yes.' }], { usage: { prompt_tokens: index === 1 ? 4 : 1500 } }),
  );
  for (let turn = 0; turn < 3; turn++) expect(await chat.send('word '.repeat(5000))).toEqual({ status: 'done' });
  expect([chat.retries.length, chat.notices]).toEqual([1, []]);
});

test('results that together overfill the context are shortened instead of summarised', async ({ chat, model }) => {
  chat.settings = { ...chat.settings, BELAY_MODEL_CONTEXT: '8000' };
  const calls = ['echo short', ...Array(4).fill('seq 1500')].map((command) => ({ tool: 'bash', args: { command } }));
  model.script('go', [{ calls }, { text: 'Done.' }]);
  expect(await chat.send('go')).toEqual({ status: 'done' });
  const ends = expect.stringMatching(/^1\n2\n.*left out.*\n1500$/s);
  expect(contents(model.requests()[1])).toEqual(['go', null, 'short', ends, ends, ends, ends]);
});

test('results that the server finds too long are halved before they are summarised', async ({ chat, model }) => {
  const tooLong = { status: 400, message: 'prompt is too long', times: 1 };
  model.script('go', [{ calls: [{ tool: 'bash', args: { command: 'seq 1500' } }] }, { text: 'Done.', fail: tooLong }]);
  expect(await chat.send('go')).toEqual({ status: 'done' });
  expect(contents(model.requests()[2])).toEqual(['go', null, expect.stringMatching(/^1\n2\n.*left out.*\n1500$/s)]);
});

test('a message that the server truncates fails, and the error says what to change', async ({ chat }) => {
  await use(chat, () => completion([{ content: 'What?' }], { usage: { prompt_tokens: 4096 } }));
  expect(await chat.send('word '.repeat(20_000))).toEqual(
    failedWith('read only 4,096 tokens: give the server a larger'),
  );
});
