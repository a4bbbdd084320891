// Finds the text that may be a path. Only the engine can say whether it is one.

const LONGEST_PATH = 1024;
/** A run of what paths are made of. Chinese and Japanese put no spaces round one, but do have their own punctuation. */
const WORD = /[\p{L}\p{N}\p{M}_~./@+%:#-]+/gu;
/** It has a slash beside a name, or an extension. */
const PATH_LIKE = /[\p{L}\p{N}_]\/|\/[\p{L}\p{N}_.]|\.\p{L}[\p{L}\p{N}]+$|[\p{L}\p{N}_]{2}\.\p{L}$/u;
/** Such as `:12`, `:12:5`, `:12-20` or `#L12-L20`. */
const LINE_NUMBER = /(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)$/;

/** For prose or a command: each word that looks like a path. */
export function* pathsIn(text: string): Generator<{ start: number; end: number; path: string }> {
  if (!/[./]/.test(text)) return;
  for (const { 0: run, index } of text.matchAll(WORD)) {
    if (run.length > LONGEST_PATH || run.includes('://')) continue;
    const word = run.replace(/[.:]+$/, '');
    const path = word.replace(LINE_NUMBER, '');
    if (PATH_LIKE.test(path)) yield { start: index, end: index + word.length, path };
  }
}

/** For text that stands alone, as in backticks: all of it may be one path, with any name but a call's. */
export function pathOf(written: string): string | undefined {
  const path = written.replace(LINE_NUMBER, '');
  return path.length <= LONGEST_PATH && /[\p{L}\p{N}]/u.test(path) && !path.endsWith('()') ? path : undefined;
}
