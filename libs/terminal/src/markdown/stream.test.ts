// Tests the drawing of Markdown, both complete and as it streams.

import { Grammars } from '@belay/client';
import { expect, test } from 'vitest';
import { textOf, widthOf } from '../rows/row.ts';
import { Emulator } from '../testing/emulator.ts';
import { count, open } from '../testing/open-window.ts';
import { reply } from '../testing/scripted-surface.ts';
import { MarkdownStream } from './stream.ts';

function draw(text: string, width: number, step = text.length): { lines: string[]; widest: number; mostLive: number } {
  const stream = new MarkdownStream(new Grammars(false, () => {}));
  const rows = [];
  let mostLive = 0;
  for (let end = step; end < text.length + step; end += step) {
    const { finished, live } = stream.advance(text.slice(0, end), end >= text.length, width);
    rows.push(...finished);
    mostLive = Math.max(mostLive, live.length);
  }
  return { lines: rows.map((row) => textOf(row).trimEnd()), widest: Math.max(...rows.map(widthOf)), mostLive };
}

const SENTENCE = 'Some **bold words** and `a span` by snake_case, a[0] and [a link](http://a.test/a) &amp; 漢字. ';
const SAMPLE = `# Plan

${SENTENCE.repeat(6)}

1. ${SENTENCE.repeat(2)}
   - [x] done
   \`\`\`js
   const a = 1; // | not a table
   \`\`\`

> ${SENTENCE.repeat(2)}

| name | count |
| --- | ---: |
| a \\| b | 1 |

---
a | b`;

test('lists, quotes, code, links and tables are drawn as such', () => {
  const text = draw(SAMPLE, 200).lines.join('\n');
  expect(text).toMatch(/^Plan\n\nSome bold words and a span by snake_case, a\[0] and a link \(http:\/\/a.test\/a\) & /);
  expect(text).toContain('\n   • [✓] done\n     const a = 1; // | not a table\n\n│ Some bold');
  expect(text).toMatch(/\nname {3}count\n───── {2}─────\na \| b {6}1\n\n─+\na \| b$/);
});

test.each([1, 7, 57])('a reply that arrives %i characters at a time ends as it would have whole', (step) => {
  for (const width of [39, 119]) {
    const { lines, widest } = draw(SAMPLE, width, step);
    expect(lines).toEqual(draw(SAMPLE, width).lines);
    expect(widest).toBeLessThanOrEqual(width);
  }
});

test('a table too wide for its columns becomes a list that loses nothing', () => {
  const cell = 'x'.repeat(20);
  const { lines } = draw(`|a|b|c|d|\n|-|-|-|-|\n${`|${cell}`.repeat(4)}|`, 39);
  expect(lines).toEqual(['a', 'b', 'c', 'd'].map((name) => `${name}: ${cell}`));
});

test.each([
  ['a paragraph', 'plain words go on '.repeat(600), 3],
  ['a paragraph with open markup', `**${'plain words go on '.repeat(600)}`, 16],
  ['text without spaces', '漢'.repeat(8000), 30],
  ['an open fence', `\`\`\`\n${'code();\n'.repeat(600)}`, 1],
  ['a table', `|a|b|\n|-|-|\n${'|1|2|\n'.repeat(600)}`, 22],
  ['a table with a huge cell', `|a|b|\n|-|-|\n|1|${'word '.repeat(5000)}|\n|3|4|\n`, 2],
])('only the end of %s stays live', (_, text, most) => {
  expect(draw(text, 79, 50).mostLive).toBeLessThanOrEqual(most);
});

test('code waits for its grammar, and a comment keeps its style across lines', async () => {
  const { terminal } = open({ blocks: [reply(1, '```ts\n/*\nconst inside\n*/\nreturn "<a>";\n```\nafter')] });
  await expect.poll(() => terminal.text()).toContain('  return "<a>";\nafter');
  expect(terminal.cellAt('const inside')?.isDim()).toBeTruthy();
  expect(terminal.cellAt('return')?.isFgPalette()).toBe(true);
});

test('a reply far taller than the screen is written once, in a small multiple of its bytes', async () => {
  const { surface, terminal } = open({ turn: { since: 0 } }, { terminal: new Emulator(80, 10) });
  const text = `${SAMPLE}\n\n`.repeat(9);
  for (let end = 0; end < text.length; end += 57) {
    surface.set({ blocks: [reply(1, text.slice(0, end), { settled: false })] });
    await terminal.drawn();
  }
  surface.set({ blocks: [reply(1, text)] });
  const screen = await terminal.text();
  expect(screen).toContain(draw(text, 79).lines.join('\n'));
  expect(count(screen, 'Plan')).toBe(9);
  expect(terminal.output.length).toBeLessThan(10 * text.length);
});
