// Renders a whole Markdown document, such as a page of the manual, as text for a pager.
import { Grammars, wrapText } from '@belay/client';
import { encode } from '../rows/encode.ts';
import { MarkdownStream } from './stream.ts';

const FENCED = /(^```.*?^```$)/ms;
/** A line break inside a paragraph or a list item, which only keeps the source file's lines short. */
const SOFT_BREAK = /(?<=^[^#|\n].*)\n *(?![-*#|>] |\d+\. )(?=\S)/gm;
const COMMENTED = /^(.*\S) {2,}# (.*)$/gm;
const CODE_MARGIN = 2;

export function drawDocument(markdown: string, width: number, colour: boolean): string {
  const parts = markdown
    .split(FENCED)
    .map((part, index) => (index % 2 ? fitComments(part, width - CODE_MARGIN) : part.replace(SOFT_BREAK, ' ')));
  const { finished } = new MarkdownStream(new Grammars(false, () => {})).advance(parts.join(''), true, width);
  return finished.map((row) => encode(row, colour)).join('\n');
}

/** If a code block is too wide, moves each trailing comment above its line and wraps the comment. */
function fitComments(block: string, room: number): string {
  if (block.split('\n').every((line) => line.length <= room)) return block;
  return block.replace(COMMENTED, (_, code: string, comment: string) =>
    [...wrapText(comment, room - '# '.length).map((words) => `# ${words}`), code].join('\n'),
  );
}
