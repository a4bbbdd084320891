// Marks spans that may be file paths. This happens before wrapping, so each part of a wrapped path knows the whole
// path.
import { findPaths, findPortLinks, parsePath } from '@belay/client';
import { type Row, sliceRow, textOf } from './row.ts';

/** Marks each word that looks like a path, in prose or a command, and each link to a port. */
export function markPaths(row: Row): Row {
  return markPortLinks(markFound(row, findPaths(textOf(row))));
}

/** A link to a port of the engine's machine is resolved as a path is, since the port may have another number here. */
export function markPortLinks(row: Row): Row {
  const text = textOf(row);
  const links = findPortLinks(text).map(({ start, end }) => ({ start, end, path: text.slice(start, end) }));
  return markFound(row, links);
}

function markFound(row: Row, found: Iterable<{ start: number; end: number; path: string }>): Row {
  const pieces: { range: [number, number]; path?: string }[] = [];
  let done = 0;
  for (const { start, end, path } of found) {
    pieces.push({ range: [done, start] }, { range: [start, end], path });
    done = end;
  }
  if (done === 0) return row;
  pieces.push({ range: [done, Number.POSITIVE_INFINITY] });
  const ranges = pieces.map(({ range }) => range);
  return sliceRow(row, ranges).flatMap((part, index) => {
    const path = pieces[index]?.path;
    return path === undefined ? part : marked(part, path);
  });
}

/** Marks the whole row, such as a code span, as one possible path. */
export function markAsPath(row: Row, written: string = textOf(row)): Row {
  const path = parsePath(written);
  return path === undefined ? row : marked(row, path);
}

const marked = (row: Row, path: string): Row => row.map((part) => ({ ...part, paths: [...(part.paths ?? []), path] }));
