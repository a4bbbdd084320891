// The difference between two texts, as the guard judges it and a question shows it.
import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk, structuredPatch } from 'diff';

/** Finding the shortest diff is quadratic in this, and blocks the engine meanwhile. */
const MAX_DIFF_EDITS = 1000;

export function compare(name: string, before: string, after: string): { diff: string; summary: string } {
  const options = { context: 3, maxEditLength: MAX_DIFF_EDITS };
  const hunks = structuredPatch(name, name, before, after, '', '', options)?.hunks ?? [replacement(before, after)];
  const count = (sign: string): number => hunks.flatMap(({ lines }) => lines).filter((line) => line[0] === sign).length;
  const patch = { oldFileName: name, newFileName: name, oldHeader: undefined, newHeader: undefined, hunks };
  return { diff: formatPatch(patch, FILE_HEADERS_ONLY), summary: `+${count('+')} -${count('-')}` };
}

function replacement(before: string, after: string): StructuredPatchHunk {
  const marked = (sign: string, text: string): string[] =>
    text
      ? text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => sign + line)
      : [];
  const [gone, come] = [marked('-', before), marked('+', after)];
  return { oldStart: 1, oldLines: gone.length, newStart: 1, newLines: come.length, lines: [...gone, ...come] };
}
