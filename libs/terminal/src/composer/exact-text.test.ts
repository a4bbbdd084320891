// Tests that the draft is exactly what the user typed and pasted.
import { expect, test } from 'vitest';
import { readKey } from '../input/keys.ts';
import { open } from '../testing/open-window.ts';
import { DraftEditor } from './draft-editor.ts';

const UP = '\x1b[A';
const CUT_LINE = '\x15';
const YANK = '\x19';
const LONG = 'line\n'.repeat(20);

test.each(['/lib', '.ts', '~1'])('%j pasted after a word gets no space before it', async (text) => {
  const { surface, terminal } = open();
  await terminal.type('src');
  await terminal.paste(text);
  expect(surface.view.draft).toBe(`src${text}`);
});

test('text that looks like a paste marker stays text: typed, inside a paste, and when a paste is deleted', async () => {
  const { surface, terminal } = open();
  await terminal.paste(`${LONG}[paste #2]`);
  await terminal.type(' [paste #1] [paste #3] ');
  await terminal.paste(LONG);
  expect(surface.view.draft).toBe(`${LONG}[paste #2] [paste #1] [paste #3] ${LONG}`);
  expect(await terminal.text()).toContain('[paste #1 +21 lines] [paste #1] [paste #3] [paste #2 +21 lines]');
  await terminal.type('\x7f');
  expect(surface.view.draft).toBe(`${LONG}[paste #2] [paste #1] [paste #3] `);
});

test('a folded paste that is cut comes back whole, even after another message', async () => {
  const { surface, terminal } = open();
  await terminal.paste(LONG);
  await terminal.type(`${CUT_LINE}first this\r${YANK}`);
  expect(surface.view.draft).toBe(LONG);
});

test('a jump to a character does not land in a marker', async () => {
  const { surface, terminal } = open();
  await terminal.paste(LONG);
  await terminal.type('\x01\x1dsx');
  expect(surface.view.draft).toBe(`${LONG}x`);
});

test('a recalled message keeps its spaces, so text does not become a command', async () => {
  const { surface, terminal } = open();
  await terminal.type(` !rm notes \r${UP}\r`);
  expect(surface.calls).toEqual(['send  !rm notes ', 'send  !rm notes ']);
});

test('Enter sends a backslash that was pasted, or that was not the last key', async () => {
  const { surface, terminal } = open();
  await terminal.paste('C:\\temp\\');
  await terminal.type('\rD:\\ \x7f\r');
  expect(surface.calls).toEqual(['send C:\\temp\\', 'send D:\\']);
});

test('joiners, direction marks, odd spaces and noncharacters are kept, typed or pasted', async () => {
  const text = '👩‍💻 می‌روم \u200fשלום\u200e e\u0301\u00a0\u202f\ufeff #1 \ufdd0\ufdd1\ufdd2\ufdd3';
  const { surface, terminal } = open();
  await terminal.type(text);
  await terminal.paste(text);
  expect(surface.view.draft).toBe(text + text);
});

test('every kind of line end is a new line, and the user is told of controls that are left out', async () => {
  const { surface, terminal } = open();
  await terminal.paste('a\u2028b\u2029c\vd\fe\u0085f');
  expect(surface.view.draft).toBe('a\nb\nc\nd\ne\nf');
  expect(await terminal.text()).not.toContain('left out');
  await terminal.paste('\x07g');
  expect(await terminal.text()).toContain('control characters were left out');
});

test('a completed path keeps the narrow space that macOS puts in names', () => {
  const editor = new DraftEditor({ rows: 24 });
  editor.paste('#1 @Sh');
  editor.complete('#1 @"Shot #2 9.41\u202fAM.png" ');
  expect(editor.text).toBe('#1 @"Shot #2 9.41\u202fAM.png" ');
});

test('a line typed ahead is sent, unless the window came back with a draft', async () => {
  const [empty, drafted] = [open(), open({ draft: 'half a thought ' })];
  for (const { terminal } of [empty, drafted]) await terminal.burst('hello\n');
  expect(empty.surface.calls).toEqual(['send hello']);
  expect([drafted.surface.calls, drafted.surface.view.draft]).toEqual([[], 'half a thought hello\n']);
});

test('no editing keys break a folded paste, or let its marker into the draft', () => {
  const keys = ['\x7f', '\x17', '\x15', '\x0b', '\x19', '\x1by', '\x1f', '\x01', '\x05', '\x1bb', '\x1bf', '\x1bd'];
  keys.push('\x1b[A', '\x1b[B', '\x1b[C', '\x1b[D', '\x1b[3~', '\x1b[5~', '\x1b[6~', '\n');
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  for (let run = 0; run < 20; run++) {
    const editor = new DraftEditor({ rows: 24 });
    editor.remember('earlier');
    const width = 8 + below(40);
    for (let step = 0; step < 50; step++) {
      const choice = below(keys.length + 8);
      if (choice < keys.length) editor.press(readKey(keys[choice]).name);
      else if (choice % 2) editor.type('x x#'[below(4)]);
      else editor.paste('Z\n'.repeat(11));
      editor.draw(width);
      expect(editor.text).not.toMatch(/[[\]\dp+]/);
    }
  }
});
