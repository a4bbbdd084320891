// Compaction: when it happens, what the model is left with, and what a failure or a long history does to it.
import { expect } from 'vitest';
import { bash } from '../journeys/testbed.ts';
import { SUMMARY } from '../model.ts';
import { contents, test } from './fixtures.ts';

const SMALL = { BELAY_MODEL_CONTEXT: '8000' };
const summarised = expect.stringContaining(SUMMARY);

test('compaction precedes a full context, and between compactions a request only grows', async ({ chat, model }) => {
  chat.settings = { ...chat.settings, ...SMALL };
  model.script('', [{ text: 'word '.repeat(400), chunkSize: 2000 }]);
  for (let count = 0; count < 30; count++) await chat.send(`message ${count}`);

  const requests = model.requests().map(({ messages }) => JSON.stringify(messages).slice(0, -1));
  const moves = requests.slice(1).filter((request, index) => !request.startsWith(requests[index] ?? ''));
  expect(moves.length).toBeGreaterThan(1);
  expect(moves.length).toBeLessThan(6);
  expect(chat.notices.filter((notice) => notice.startsWith('Compacted'))).toHaveLength(moves.length);
  expect(Math.max(...requests.map(({ length }) => length))).toBeLessThan(8000 * 4);
  expect(contents(model.requests().at(-1))[0]).toEqual(summarised);
  const asked = model.sideRequests('summary').map(({ prompt }) => prompt);
  expect(asked[0]).toMatch(/^<conversation>\nPerson: message 0\n/);
  expect(asked.slice(1).filter((prompt) => !prompt.includes(SUMMARY) || prompt.includes('message 0'))).toEqual([]);
  expect(chat.streamed('text')).not.toContain(SUMMARY);
});

test('a turn that outgrows the context keeps its message and its newest results', async ({ chat, model }) => {
  chat.settings = { ...chat.settings, ...SMALL };
  let ran = 0;
  const script = (): void => {
    const step = ran < 8 ? bash(`seq ${ran + 1}0000 ${ran + 1}1000`) : { text: 'Done.' };
    model.script('the task', Array(9).fill(step));
    ran++;
  };
  script();
  chat.onEvent = (event) => event.type === 'result' && script();
  expect(await chat.send('the task')).toEqual({ status: 'done' });
  expect(model.sideRequests('summary').length).toBeGreaterThan(1);
  const last = contents(model.requests().at(-1));
  expect(last.slice(0, 3)).toEqual([summarised, 'the task', null]);
  expect(last.at(-1)).toMatch(/^80000\n.*81000$/s);
});

test('a history far larger than the context takes a few calls, and is then never read again', async ({
  chat,
  model,
}) => {
  chat.settings = { ...chat.settings, ...SMALL };
  model.script('', [{ text: 'word '.repeat(200) }]);
  await chat.send('again');
  const turn = chat.items.splice(0);
  for (let count = 0; count < 25_000; count++) chat.items.push(...turn);
  expect(await chat.send('last but one')).toEqual({ status: 'done' });
  const asked = model.sideRequests('summary').map(({ prompt }) => prompt);
  expect(asked.length).toBeLessThan(7);
  expect(asked[0]).toContain('The start of the conversation is left out');
  expect(Math.max(...asked.map(({ length }) => length))).toBeLessThan(8000 * 2);
  chat.memosRead = 0;
  await chat.send('last');
  expect(chat.memosRead).toBeLessThan(50);
});

test('compaction also runs when the provider rejects the conversation as too long', async ({ chat, model }) => {
  model.script('', [{ text: 'Yes.' }]);
  for (let count = 0; count < 6; count++) await chat.send(`message ${count}`);
  model.script('last', [{ text: 'Fits.', fail: { status: 400, message: 'prompt is too long', times: 1 } }]);
  expect(await chat.send('last')).toEqual({ status: 'done' });
  expect(contents(model.requests().at(-1))).toEqual([summarised, 'last']);
});

test('a message too long for the context fails with a reason, and the next one works', async ({ chat, model }) => {
  chat.settings = { ...chat.settings, ...SMALL };
  model.script('huge', [{ fail: { status: 413 } }]);
  model.script('small', [{ text: 'Fits.' }]);
  expect(await chat.send('huge '.repeat(200_000))).toMatchObject({ sentence: expect.stringContaining('shorter') });
  expect(await chat.send('small')).toEqual({ status: 'done' });
  expect(contents(model.requests().at(-1))).toEqual([summarised, 'small']);
});

test('/compact takes a focus, loses nothing to a failure or a stop, and is done only once', async ({ chat, model }) => {
  model.script('', [{ text: 'Yes.' }]);
  await chat.send('first');
  model.scriptSide('summary', { fail: { status: 402 } });
  expect(await chat.task('compact')).toMatchObject({ sentence: expect.stringContaining('out of credit') });
  model.scriptSide('summary', { text: SUMMARY, chunkSize: 2, delay: 2 });
  chat.onEvent = (event) => event.type === 'thought' && chat.stop();
  await chat.task('compact');
  expect(chat.items).toHaveLength(2);

  chat.onEvent = () => {};
  await chat.task('compact', 'keep the ports');
  await chat.task('compact');
  expect(chat.notices.at(-1)).toBe('There is nothing more to compact.');
  expect(model.sideRequests('summary').at(-1)?.messages[0]?.content).toMatch(/keep the ports$/);
  await chat.send('second');
  expect(contents(model.requests().at(-1))).toEqual([summarised, 'second']);
});
