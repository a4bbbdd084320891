// How the agent loop continues a turn from its history, after a crash, a stop or a denial.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Step } from '../model.ts';
import { contents, test } from './fixtures.ts';

const bash = (...commands: string[]): Step => ({
  calls: commands.map((command) => ({ tool: 'bash', args: { command } })),
});

test('E3: after a crash, only calls with no result run, under the same ids', async ({ chat, model }) => {
  model.script('go', [bash('echo 1 >> log', 'echo 2 >> log'), { text: 'Done.' }]);
  chat.answer = () => {
    if (chat.calls.length === 2) throw new Error('crash');
    return true;
  };
  await expect(chat.send('go')).rejects.toThrow('crash');
  expect(await chat.resume()).toEqual({ status: 'done' });
  expect(readFileSync(join(chat.workspace, 'log'), 'utf8')).toBe('1\n2\n');
  expect(chat.calls[2]).toEqual(chat.calls[1]);
  expect(model.requests()).toHaveLength(2);
});

test('E3: a turn that had finished before a crash calls no model', async ({ chat, model }) => {
  model.script('go', [{ text: 'Done.' }]);
  await chat.send('go');
  expect(await chat.resume()).toEqual({ status: 'done' });
  expect(model.requests()).toHaveLength(1);
});

test('E3: after a crash, the model is given its partial reply', async ({ chat, model }) => {
  model.script('go', [{ text: 'ld.' }]);
  chat.items.push({ kind: 'prompt', text: 'go', files: [] }, { kind: 'cut', text: 'Hello, wor' });
  expect(await chat.resume()).toEqual({ status: 'done' });
  expect(contents(model.requests()[0])).toEqual(['go', 'Hello, wor', expect.stringContaining('cut off')]);
});

test('calls that were pending at a stop never run, and the model is told so', async ({ chat, model }) => {
  model.script('go', [bash('echo started; sleep 100', 'touch late')]);
  model.script('next', [{ text: 'Fine.' }]);
  chat.onEvent = (event) => event.type === 'output' && chat.stop();
  await chat.send('go');
  await chat.send('next');
  expect(existsSync(join(chat.workspace, 'late'))).toBe(false);
  expect(contents(model.requests()[1]).slice(2)).toEqual([
    'started\n[Stopped.]',
    expect.stringContaining('Not run'),
    'next',
  ]);
});

test('a stop mid-reply ends the turn with no step and no retry', async ({ chat, model }) => {
  model.script('go', [{ text: 'word '.repeat(100), chunkSize: 5, delay: 5 }]);
  chat.onEvent = () => chat.stop();
  expect(await chat.send('go')).toEqual({ status: 'done' });
  expect(chat.events).toEqual([{ type: 'text', text: 'word ' }]);
});

test('a denied call does not run, and the turn goes on', async ({ chat, model }) => {
  model.script('go', [bash('touch made'), { text: 'As you wish.' }]);
  chat.answer = () => false;
  await chat.send('go');
  expect(readdirSync(chat.workspace)).toEqual([]);
  expect(contents(model.requests()[1]).at(-1)).toBe('Denied.');
});

test('an unknown tool and bad arguments are shown, and their results say why', async ({ chat, model }) => {
  model.script('go', [
    {
      calls: [
        { tool: 'fly', args: {} },
        { tool: 'read', args: { file: 'a' } },
      ],
    },
    { text: 'Oh.' },
  ]);
  await chat.send('go');
  expect(chat.calls.map(({ action }) => action.kind)).toEqual(['none', 'none']);
  expect(chat.results.map(({ text }) => text)).toEqual([
    expect.stringContaining('no tool "fly"'),
    expect.stringContaining('path:'),
  ]);
});

test('a message steered in during the last step is still answered', async ({ chat, model }) => {
  model.script('go', [{ text: 'One.' }]);
  model.script('also', [{ text: 'Two.' }]);
  chat.onEvent = (event) => event.type === 'text' && event.text === 'One.' && chat.steering.push('also');
  await chat.send('go');
  expect(chat.streamed('text')).toBe('One.Two.');
});

test.for(['text', 'output', 'spawned'])('E2: a failure to store %s ends the run', async (type, { chat, model }) => {
  model.script('go', [{ text: 'Running.', ...bash('echo hi; sleep 100') }]);
  chat.onEvent = (event) => {
    if (event.type === type) throw new Error('disk full');
  };
  await expect(chat.send('go')).rejects.toThrow('disk full');
  expect(chat.results).toEqual([]);
});

test('E4: a key in a file reaches neither the diff, the result nor the model', async ({ chat, model }) => {
  const key = model.settings.BELAY_MODEL_KEY;
  model.script('go', [
    bash(`printf 'A=1\\nKEY=${key.slice(0, 5)}''${key.slice(5)}\\n' | tee .env`),
    { calls: [{ tool: 'edit', args: { path: '.env', old_text: 'A=1', new_text: 'A=2' } }] },
    {
      calls: [
        { tool: 'read', args: { path: '.env' } },
        { tool: 'grep', args: { pattern: 'KEY', path: '.env' } },
      ],
    },
    { text: 'Done.' },
  ]);
  await chat.send('go');
  expect(readFileSync(join(chat.workspace, '.env'), 'utf8')).toBe(`A=2\nKEY=${key}\n`);
  expect(chat.results.filter(({ text }) => text.includes('KEY=[redacted by belay]'))).toHaveLength(3);
  expect(JSON.stringify([chat.events, chat.calls, model.requests()])).not.toContain(key);
});
