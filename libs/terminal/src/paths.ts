// Marks the text that may be a path. It is marked before it is wrapped, so each part of a long one knows the whole.
import { type Row, slice, textOf } from './row.ts';

const LONGEST_PATH = 1024;
/** A run of what paths are made of. Chinese and Japanese put no spaces round one, but do have their own punctuation. */
const WORD = /[\p{L}\p{N}\p{M}_~./@+%:#-]+/gu;
/** It has a slash beside a name, or an extension. */
const PATH_LIKE = /[\p{L}\p{N}_]\/|\/[\p{L}\p{N}_.]|\.\p{L}[\p{L}\p{N}]+$|[\p{L}\p{N}_]{2}\.\p{L}$/u;
/** Such as `:12`, `:12:5`, `:12-20` or `#L12-L20`. */
const LINE_NUMBER = /(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)$/;

/** For prose or a command: marks each word that looks like a path. */
export function withPaths(row: Row): Row {
  const text = textOf(row);
  if (!/[./]/.test(text)) return row;
  const parts: Row[] = [];
  let done = 0;
  for (const { 0: run, index } of text.matchAll(WORD)) {
    if (run.length > LONGEST_PATH || run.includes('://')) continue;
    const word = run.replace(/[.:]+$/, '');
    const path = word.replace(LINE_NUMBER, '');
    if (!PATH_LIKE.test(path)) continue;
    parts.push(slice(row, done, index), marked(slice(row, index, index + word.length), path));
    done = index + word.length;
  }
  return done === 0 ? row : [...parts.flat(), ...slice(row, done, text.length)];
}

/** For text that stands alone, as in backticks: all of it may be one path, with any name. */
export function asPath(row: Row, written: string = textOf(row)): Row {
  const path = written.replace(LINE_NUMBER, '');
  const possible = path.length <= LONGEST_PATH && /[\p{L}\p{N}]/u.test(path);
  return possible ? marked(row, path) : row;
}

const marked = (row: Row, path: string): Row => row.map((part) => ({ ...part, paths: [...(part.paths ?? []), path] }));
