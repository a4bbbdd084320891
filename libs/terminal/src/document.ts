// A whole Markdown document, such as a page of the manual, as text for a pager.
import { Grammars } from '@belay/client';
import { encode } from './encode.ts';
import { MarkdownStream } from './markdown/stream.ts';

const FENCED = /(^```.*?^```$)/ms;
/** A break in the middle of a paragraph or a list item, which is there only to keep the file's lines short. */
const SOFT_BREAK = /(?<=^[^#|\n].*)\n *(?![-*#|>] |\d+\. )(?=\S)/gm;

export function drawDocument(markdown: string, width: number, colour: boolean): string {
  const parts = markdown.split(FENCED).map((part, index) => (index % 2 ? part : part.replace(SOFT_BREAK, ' ')));
  const { finished } = new MarkdownStream(new Grammars(false, () => {})).advance(parts.join(''), true, width);
  return finished.map((row) => encode(row, colour)).join('\n');
}
