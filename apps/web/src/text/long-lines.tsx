// Puts a huge line in boxes of a few thousand characters. A browser's time to lay out one run of text can grow with the
// square of its length, and a box that has not changed is not laid out again.
import { findLineBreaks, head } from '@belay/client';
import type { ComponentChildren } from 'preact';

const PIECE_LENGTH = 5_000;

/** `draw` gets each piece of the text. The pieces add up to the text, so a selection copies it unchanged. */
export function withLongLines(
  text: string,
  draw: (piece: string) => ComponentChildren = (piece) => piece,
): ComponentChildren {
  const lines = text.length > PIECE_LENGTH ? text.split(/(\n)/) : [];
  if (lines.every((line) => line.length <= PIECE_LENGTH)) return draw(text);
  return lines.map((line) => {
    if (line.length <= PIECE_LENGTH) return draw(line);
    const findEnd = (start: number): number => start + head(line.slice(start), PIECE_LENGTH).length;
    return findLineBreaks(line, findEnd).map(([start], index, all) => (
      <span key={start} class="line-piece">
        {draw(line.slice(start, all[index + 1]?.[0]))}
      </span>
    ));
  });
}
