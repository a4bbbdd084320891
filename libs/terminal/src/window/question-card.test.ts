// Tests question cards and the keys that answer them.
import type { Question, View } from '@belay/client';
import { expect, test } from 'vitest';
import { Emulator } from '../testing/emulator.ts';
import { count, open } from '../testing/open-window.ts';

const question: Question = {
  id: 1,
  tool: 'bash',
  title: 'Run this command?',
  subject: 'npm test',
  always: '`npm test` in this workspace',
  since: 0,
};

async function armed(view: Partial<View> = {}): Promise<ReturnType<typeof open>> {
  const window = open({ question, ...view });
  window.clock.advance(1000);
  expect(await window.terminal.text()).toContain('press a key');
  return window;
}

test.each([
  ['y', 'allow'],
  ['n', 'deny'],
])('C8: after a quiet second %s answers %s, from a watcher too', async (key, choice) => {
  const { surface, terminal, clock } = await armed({ watching: { from: 'phone', draft: '' } });
  await terminal.type(key);
  clock.advance(1000);
  expect(surface.calls).toEqual([`answer 1 ${choice}`]);
  expect(await terminal.text()).toContain('allow (y)  always (a)  deny (n)');
});

test('C8: steady typing goes to the composer for as long as it lasts', async () => {
  const { surface, terminal, clock } = open({ question });
  for (const key of 'ynay') {
    clock.advance(900);
    await terminal.type(key);
  }
  expect(await terminal.text()).toContain('keys act after a pause');
  clock.advance(5000);
  expect(surface.view.draft).toBe('ynay');
  expect(surface.calls).toEqual([]);
});

test.each(['yes, but', 'no, use pnpm', 'actually'])(
  'C8: "%s" is a message, though the keys are armed',
  async (text) => {
    const { surface, terminal, clock } = await armed();
    await terminal.type(`${text}\r`);
    clock.advance(5000);
    expect(surface.calls).toEqual([`send ${text}`]);
  },
);

test('C8: a paste never answers', async () => {
  const { surface, terminal, clock } = await armed();
  await terminal.paste('y');
  clock.advance(5000);
  expect(surface.calls).toEqual([]);
  expect(surface.view.draft).toBe('y');
});

test('C8: always needs Enter', async () => {
  const { surface, terminal, clock } = await armed();
  await terminal.type('a');
  clock.advance(5000);
  expect(await terminal.text()).toContain('always covers `npm test` in this workspace');
  expect(surface.calls).toEqual([]);
  await terminal.type('\r');
  expect(surface.calls).toEqual(['answer 1 always']);
});

test('C8: a key pressed for one question never answers the next', async () => {
  const { surface, terminal, clock } = await armed();
  await terminal.type('y');
  surface.set({ question: { ...question, id: 2 } });
  await terminal.drawn();
  await terminal.type('y');
  clock.advance(5000);
  expect(surface.calls).toEqual([]);
});

test('C8: a card says how long it has waited once that is over a minute', async () => {
  const { terminal, clock } = await armed();
  expect(await terminal.text()).not.toContain('waiting');
  clock.advance(9 * 3_600_000 + 120_000);
  expect(await terminal.text()).toContain('waiting 9h 2m');
});

test('S5: a card spells out what could hide in a command', async () => {
  const { terminal } = open({ question: { ...question, subject: 'ls\r\x1b[2Krm\u202e x' } });
  expect(await terminal.text()).toContain('ls<U+000D><U+001B>[2Krm<U+202E> x');
});

test('a diff taller than the screen is shown whole and once', async () => {
  const lines = Array.from({ length: 100 }, (_, index) => `+line ${index};`);
  const tall = { ...question, diff: lines.join('\n') };
  const { terminal, clock } = open({ question: tall }, { terminal: new Emulator(40, 16) });
  await terminal.type('hm');
  await terminal.resize(60, 16);
  clock.advance(1000);
  const text = await terminal.text();
  expect(lines.filter((line) => count(text, line) !== 1)).toEqual([]);
  expect(count(text, 'allow (y)')).toBe(1);
});
