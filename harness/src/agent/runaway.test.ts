// Which repeated tool calls lead to a warning and then a question, and which are allowed to continue.
import { expect } from 'vitest';
import { bash } from '../journeys/testbed.ts';
import type { Step } from '../model.ts';
import type { Conversation } from './conversation.ts';
import { contents, test } from './fixtures.ts';

const call = (tool: string, args: Record<string, unknown>): Step => ({ calls: [{ tool, args }] });
const rounds = (count: number, round: (index: number) => Step[]): Step[] => [
  ...Array.from({ length: count }, (_, index) => round(index)).flat(),
  { text: 'Done.' },
];
const questions = ({ calls }: Conversation) => calls.filter(({ ask }) => ask);
const MISSING = call('read', { path: 'missing' });
const COUNT = 'echo >> runs; wc -l < runs';

test.for<[string, Step[], number, number]>([
  ['a failing call', [MISSING], 3, 6],
  ['a failure whose timings differ', [bash('echo "failed in 0.$RANDOM s, pid $$"; exit 1')], 3, 6],
  ['a failure with long output', [bash('seq 20000; exit 1')], 3, 6],
  ['a tool that does not exist', [call('fly', {})], 3, 6],
  ['a cycle with a failure', [call('list', {}), MISSING, call('grep', { pattern: 'a' })], 3, 6],
  ['a cycle that changes nothing', [call('list', {}), call('grep', { pattern: 'a' })], 5, 10],
  ['a failure that always differs', [bash(`${COUNT}; exit 1`)], 10, 20],
  ['a cycle whose failure always differs', [call('list', { path: '.' }), bash(`${COUNT}; exit 1`)], 10, 20],
  ['a failure that only pretends to wait', [bash('sleep 0; false')], 3, 6],
])('%s gets one warning, then a question', async ([, round, tellAt, askAt], { chat, model }) => {
  chat.settings = { ...chat.settings, BELAY_MODEL_CONTEXT: '1000000' };
  model.script(
    'go',
    rounds(25, () => round),
  );
  chat.answer = ({ ask }) => !ask;
  expect(await chat.send('go')).toMatchObject({
    status: 'failed',
    sentence: expect.stringContaining('not allowed to go'),
  });
  expect(model.requests()).toHaveLength(askAt * round.length);
  expect(contents(model.requests()[tellAt * round.length]).at(-1)).toContain(`${tellAt} times in a row`);
  expect(chat.notices).toHaveLength(1);
  expect(questions(chat)).toMatchObject([{ ask: { title: expect.stringContaining(`${askAt} times in a row`) } }]);
});

test.for<[string, Step[]]>([
  ['a test between edits', rounds(12, (index) => [call('write', { path: `f${index}`, content: '' }), bash('false')])],
  ['a check that waits', rounds(21, () => [bash('sleep 0.01; false')])],
  ['a check between waits', rounds(8, () => [bash('sleep 0.01'), MISSING])],
  ['a job', [call('bash', { command: 'sleep 100', background: true }), ...rounds(21, () => [call('job', { id: 1 })])]],
  ['a result that changes', rounds(21, () => [bash(COUNT)])],
])('repeating %s is allowed', async ([, steps], { chat, model }) => {
  model.script('go', steps);
  expect(await chat.send('go')).toEqual({ status: 'done' });
  expect([model.requests().length, questions(chat), chat.notices]).toEqual([steps.length, [], []]);
});

test('answering yes, or sending a message, resets the count', async ({ chat, model }) => {
  model.script(
    'go',
    rounds(25, () => [MISSING]),
  );
  const askedAt: number[] = [];
  chat.answer = ({ ask }) => !ask || askedAt.push(model.requests().length) < 2;
  chat.onEvent = (event) => event.type === 'step' && model.requests().length === 12 && chat.steering.push('go again');
  await chat.send('go');
  expect(askedAt).toEqual([6, 18]);
});

test('the limit on model calls, and a denial, both survive crashes and compactions', async ({ chat, model }) => {
  chat.settings = { ...chat.settings, BELAY_MODEL_CALLS: '9', BELAY_MODEL_CONTEXT: '8000' };
  const script = (): void =>
    model.script('go', Array(9).fill(bash(`seq ${model.requests().length}000 99999 | head -1000`)));
  script();
  chat.onEvent = (event) => event.type === 'result' && script();
  const crashed = new Set<string>();
  chat.answer = ({ id, ask }) => {
    if (crashed.has(id)) return !ask;
    crashed.add(id);
    throw new Error('crash');
  };
  const resume = () => chat.resume().catch(resume);
  const outcome = await chat.send('go').catch(resume);
  expect([outcome.status, await chat.resume()]).toEqual(['failed', outcome]);
  expect([model.requests().length, model.sideRequests('summary').length > 0]).toEqual([9, true]);
  const [first, ...others] = questions(chat);
  expect([first?.ask?.title, others]).toEqual([expect.stringContaining('9 model calls without input'), [first]]);
});

test('the limit is 1,000 unless it is set', async ({ chat, model }) => {
  model.script('go', [call('list', {}), call('list', {})]);
  chat.answer = ({ ask }) => !ask;
  chat.items.push({ kind: 'prompt', text: 'go', files: [] });
  const origin = { api: '', provider: '', model: '' };
  for (let count = 0; count < 999; count++)
    chat.items.push({ kind: 'step', data: { id: `${count}`, origin, content: [] } });
  chat.items.push({ kind: 'cut', text: 'So' });
  await chat.resume();
  expect([model.requests().length, questions(chat)[0]?.subject]).toEqual([
    1,
    expect.stringContaining('1,000 model calls'),
  ]);
});

test.for(['0', '-1', '2.5', '1,000', 'many'])('a limit of %s is an error', async (BELAY_MODEL_CALLS, { chat }) => {
  chat.settings = { ...chat.settings, BELAY_MODEL_CALLS };
  const sentence = expect.stringMatching(/not a whole number above zero: fix BELAY_MODEL_CALLS .* or model_calls in/);
  expect(await chat.send('go')).toEqual({ status: 'failed', sentence });
});
