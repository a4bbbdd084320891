// Marks the text that may be a path. It is marked before it is wrapped, so each part of a long one knows the whole.
import { pathOf, pathsIn } from '@belay/client';
import { type Row, slice, textOf } from './row.ts';

/** For prose or a command: marks each word that looks like a path. */
export function withPaths(row: Row): Row {
  const text = textOf(row);
  const parts: Row[] = [];
  let done = 0;
  for (const { start, end, path } of pathsIn(text)) {
    parts.push(slice(row, done, start), marked(slice(row, start, end), path));
    done = end;
  }
  return done === 0 ? row : [...parts.flat(), ...slice(row, done, text.length)];
}

/** For text that stands alone, as in backticks: all of it may be one path, with any name. */
export function asPath(row: Row, written: string = textOf(row)): Row {
  const path = pathOf(written);
  return path === undefined ? row : marked(row, path);
}

const marked = (row: Row, path: string): Row => row.map((part) => ({ ...part, paths: [...(part.paths ?? []), path] }));
