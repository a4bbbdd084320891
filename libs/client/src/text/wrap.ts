// Word wrapping, for plain text and for the terminal's styled rows.

/**
 * Splits a line between words, and returns the start and end of each piece, without the spaces at each break.
 * `findEnd` returns the offset at which a piece that begins at `start` is full. `isWide` names the characters before
 * which a break needs no space, as in Chinese.
 */
export function findLineBreaks(
  text: string,
  findEnd: (start: number) => number,
  isWide: (character: string) => boolean = () => false,
): [start: number, end: number][] {
  const pieces: [number, number][] = [];
  let start = 0;
  do {
    let end = findEnd(start);
    if (end < text.length && text[end] !== ' ' && !isWide(text.charAt(end))) {
      const space = text.slice(start, end).lastIndexOf(' ');
      if (space > 0) end = start + space;
    }
    pieces.push([start, end]);
    start = end;
    while (text[start] === ' ') start++;
  } while (start < text.length);
  return pieces;
}

/** Wraps one line of plain text. A word or a `quoted command` is never split, even if it is wider than `width`. */
export function wrapText(text: string, width: number): string[] {
  const masked = text.replace(/`[^`]*`/g, (quoted) => quoted.replaceAll(' ', '_'));
  const wordEnd = (start: number): number => `${masked} `.indexOf(' ', start + 1);
  const findEnd = (start: number): number => Math.max(start + width, wordEnd(start));
  return findLineBreaks(masked, findEnd).map(([start, end]) => text.slice(start, end).trimEnd());
}
