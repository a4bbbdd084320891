// Finds text that looks like a file path. Only the engine can confirm that such a path exists.

const MAX_PATH_LENGTH = 1024;
/** A run of path characters. Chinese and Japanese put no spaces around a path, but their punctuation ends the run. */
const WORD = /[\p{L}\p{N}\p{M}_~./@+%:#-]+/gu;
/** A word looks like a path if it has a slash next to a name, or a file extension. */
const PATH_LIKE = /[\p{L}\p{N}_]\/|\/[\p{L}\p{N}_.]|\.\p{L}[\p{L}\p{N}]+$|[\p{L}\p{N}_]{2}\.\p{L}$/u;
/** Such as `:12`, `:12:5`, `:12-20` or `#L12-L20`. */
const LINE_NUMBER = /(?::\d+(?:[:-]\d+)?|#L\d+(?:-L?\d+)?)$/;

/** Yields each word of prose or of a command that looks like a path. */
export function* findPaths(text: string): Generator<{ start: number; end: number; path: string }> {
  if (!/[./]/.test(text)) return;
  for (const { 0: run, index } of text.matchAll(WORD)) {
    if (run.length > MAX_PATH_LENGTH || run.includes('://')) continue;
    const word = run.replace(/[.:]+$/, '');
    const path = word.replace(LINE_NUMBER, '');
    if (PATH_LIKE.test(path)) yield { start: index, end: index + word.length, path };
  }
}

/** Reads the whole text, such as a code span, as one path. Any name counts, except one that ends in `()`. */
export function parsePath(written: string): string | undefined {
  const path = written.replace(LINE_NUMBER, '');
  return path.length <= MAX_PATH_LENGTH && /[\p{L}\p{N}]/u.test(path) && !path.endsWith('()') ? path : undefined;
}
