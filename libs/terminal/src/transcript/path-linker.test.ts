// Tests that paths become hyperlinks in rows that are written only once.
import { expect, test } from 'vitest';
import { inline } from '../markdown/inline.ts';
import { Emulator } from '../testing/emulator.ts';
import { count, open } from '../testing/open-window.ts';
import { reply } from '../testing/scripted-surface.ts';

test.each([
  ['See src/a.ts:12:5, (b.md) and ~/c.', ['src/a.ts', 'b.md', '~/c']],
  ['**./x/y** or `my docs` or `cat a.c.go`', ['./x/y', 'my docs', 'cat a.c.go', 'a.c.go']],
  ['[the plan](my%20docs/plan#L3)', ['my docs/plan', 'my%20docs/plan']],
  ['結果は、out/図.png。', ['out/図.png']],
  ['e.g. 1.5 is 3 / 2. See https://example.com/a.ts now...', []],
])('in %j the engine is asked about %j', (source, paths) => {
  expect([...new Set(inline(source).flatMap((part) => part.paths ?? []))]).toEqual(paths);
});

test('a row shows at once, waits for the engine with those after it, and is linked on all its lines', async () => {
  const { surface, terminal } = open({}, { terminal: new Emulator(31, 12) });
  const { promise, resolve } = Promise.withResolvers();
  const path = `${'long/'.repeat(8)}a.txt`;
  surface.resolvePaths = () => promise;
  surface.set({ blocks: [reply(1, `${path} and b.txt`), reply(2, 'after')] });
  const before = await terminal.text();
  expect(before).toMatch(/long\/a\.txt and b\.txt\n\nafter/);
  expect(terminal.output).not.toContain('\x1b]8');
  resolve(new Map([[path, 'file:///there']]));
  await terminal.drawn();
  expect(await terminal.text()).toBe(before);
  expect(count(terminal.output, '\x1b]8;;file:///there')).toBe(2);
  expect(count(terminal.output, '\x1b]8;;file')).toBe(2);
});
