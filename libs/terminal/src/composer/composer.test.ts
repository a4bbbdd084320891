// Tests typing, pasting and completion in the composer.
import { expect, test } from 'vitest';
import { Emulator } from '../testing/emulator.ts';
import { open } from '../testing/open-window.ts';
import { message } from '../testing/scripted-surface.ts';

const UP = '\x1b[A';
const DOWN = '\x1b[B';
const LEFT = '\x1b[D';

test('every change reaches the draft, every key counts as activity, and Enter sends', async () => {
  const { surface, terminal } = open();
  await terminal.type('hi');
  expect(surface.view.draft).toBe('hi');
  expect(await terminal.text()).toContain('› hi');
  await terminal.type('\rnow\x13\x1b');
  expect(surface.calls).toEqual(['send hi', 'steer now', 'escape']);
  expect(surface.activityCount).toBe(8);
  expect(await terminal.text()).toContain('› ? for keys');
});

test.each(['\n', '\x1b\r', '\\\r', '\x1b[13;2u'])('%j makes a new line', async (key) => {
  const { surface, terminal } = open();
  await terminal.type(`a${key}b`);
  expect(surface.view.draft).toBe('a\nb');
  expect(surface.calls).toEqual([]);
});

test('wide characters move the cursor two cells, and half an emoji never reaches the draft', async () => {
  const { surface, terminal } = open();
  await terminal.type('漢字');
  expect(terminal.xterm.buffer.active.cursorX).toBe(6);
  const drafts = new Set<string>();
  surface.subscribe(() => drafts.add(surface.view.draft));
  await terminal.type('😀');
  expect([...drafts]).toEqual(['漢字😀']);
});

test('S5: a paste keeps its tabs and lines, loses its controls, and sends nothing', async () => {
  const { surface, terminal } = open();
  await terminal.paste('all:\r\n\tmake\x07\u009b\u202e\r');
  expect(surface.view.draft).toBe('all:\n\tmake\n');
  expect(surface.calls).toEqual([]);
});

test('a large paste is folded on screen and whole in the draft', async () => {
  const { surface, terminal } = open();
  const text = 'a\tline\n'.repeat(50_000);
  await terminal.paste(text);
  await terminal.type('why?');
  expect(surface.view.draft === `${text}why?`).toBe(true);
  expect(await terminal.text()).toContain('lines]why?');
});

test('C7: a draft changed elsewhere is taken with the cursor by the same text', async () => {
  const { surface, terminal } = open({ draft: 'one three' });
  await terminal.type(LEFT.repeat(5));
  surface.set({ draft: 'zero\none three' });
  await terminal.type('two ');
  expect(surface.view.draft).toBe('zero\none two three');
});

test('Up edits the last pending message, and with none goes through earlier messages', async () => {
  const pending = [{ id: 'p', state: 'waiting to send', text: 'later', files: [], steer: false }] as const;
  const { surface, terminal } = open({ blocks: [message(1, 'first'), message(2, 'second')], pending });
  expect(await terminal.text()).toContain('waiting to send: later');
  await terminal.type(UP);
  expect(surface.calls).toEqual(['edit p']);
  surface.set({ pending: [] });
  await terminal.type(UP + UP);
  expect(surface.view.draft).toBe('first');
});

test('a slash offers commands, which Enter runs and Tab completes', async () => {
  const { surface, terminal } = open();
  await terminal.type('/');
  expect(await terminal.text()).toMatch(/\/status +about status/);
  await terminal.type(`${DOWN}\r`);
  expect(surface.calls).toEqual(['send /new']);
  await terminal.type('/st\t');
  expect(surface.view.draft).toBe('/status');
});

test('Enter never takes a completion that was offered for earlier text', async () => {
  const { surface, terminal } = open();
  await terminal.type('/');
  await terminal.type('status\r');
  expect(surface.calls).toEqual(['send /status']);
});

test('C6: a window without the keyboard shows the draft’s end, cannot type, and takes over on Enter', async () => {
  const watching = { from: 'phone', draft: `${'word '.repeat(40)}\nthe end` };
  const { surface, terminal } = open({ draft: 'mine', watching }, { terminal: new Emulator(40) });
  await terminal.type('abc');
  expect(await terminal.text()).toMatch(/^typing from phone: ….* the end$/m);
  await terminal.type('\r');
  expect(surface.calls).toEqual(['take']);
  expect(await terminal.text()).toMatch(/^› mine$/m);
});

test('Ctrl-C stops the turn and keeps the draft, and only a second in a row quits', async () => {
  const { surface, terminal, clock, done } = open({ turn: { since: 0 }, draft: 'keep' });
  await terminal.type('\x03');
  expect(await terminal.text()).toContain('ctrl-c again');
  surface.set({ turn: undefined });
  clock.advance(5000);
  await terminal.type('\x03');
  expect(surface.calls).toEqual(['stop']);
  await terminal.type('\x03');
  await done;
  expect(surface.view.draft).toBe('keep');
  expect(terminal.started).toBe(false);
});

test('Ctrl-D quits only from an empty composer', async () => {
  const { surface, terminal } = open({ draft: 'x' });
  await terminal.type('\x04');
  expect(surface.calls).toEqual([]);
  await terminal.type('\x7f\x04');
  expect(surface.calls).toEqual(['run /quit']);
});
