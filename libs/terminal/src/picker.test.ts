// Tests the list picker.
import { expect, test } from 'vitest';
import { pick } from './picker.ts';
import { Emulator } from './testing/emulator.ts';

const items = Array.from({ length: 20_000 }, (_, index) => ({ label: `Fix bug ${index}`, detail: `app${index % 2}` }));

test('typing narrows the list by every word, and the choice is an index into all the items', async () => {
  const terminal = new Emulator(40, 10);
  const chosen = pick(items, 'Resume', { terminal });
  await terminal.type('APP1 1234\x1b[B');
  expect(await terminal.text()).toMatch(/▸ Fix bug 12343 +app1/);
  await terminal.type('\r');
  expect(await chosen).toBe(12343);
  expect(await terminal.text()).toBe('');
});

test('with no match Enter does nothing, and Escape backs out', async () => {
  const terminal = new Emulator();
  const chosen = pick(items, 'Resume', { terminal });
  await terminal.type('zzz\r');
  expect(await terminal.text()).toContain('nothing matches');
  await terminal.type('\x1b');
  expect(await chosen).toBeUndefined();
  expect(terminal.started).toBe(false);
});
