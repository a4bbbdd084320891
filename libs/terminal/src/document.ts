// A whole Markdown document, such as a page of the manual, as text for a pager.
import { Grammars } from '@belay/client';
import { encode } from './encode.ts';
import { MarkdownStream } from './markdown/stream.ts';

const FENCED = /(^```.*?^```$)/ms;
/** A break in the middle of a paragraph or a list item, which is there only to keep the file's lines short. */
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

/** Where a block is too wide, each comment goes above its line and is wrapped at its words. */
function fitComments(block: string, room: number): string {
  if (block.split('\n').every((line) => line.length <= room)) return block;
  const piece = new RegExp(`\\S.{0,${Math.max(0, room - '# x'.length)}}(?= |$)|\\S+`, 'g');
  return block.replace(COMMENTED, (_, code: string, comment: string) =>
    [...(comment.match(piece) ?? []).map((words) => `# ${words}`), code].join('\n'),
  );
}
