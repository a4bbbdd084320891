// Parses paths as users type them and terminals paste them: bare, quoted, backslash-escaped, `file://` or with `~`.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expandHome } from '@belay/home';

export interface BaseFolders {
  readonly cwd: string;
  readonly home: string;
}

/** An unclosed quote extends to the end of the text, because completion sees paths that are still being typed. */
const WORD = /(?:'[^']*'?|"(?:\\.|[^"\\])*"?|\\.?|[^ \t\r\n'"\\])+/gs;
const QUOTING = /'([^']*)'?|"((?:\\.|[^"\\])*)"?|\\(.?)/gs;

/** Splits the text in each possible way, likeliest first: as one path, as one path per line, and as shell words. */
export function splitEveryWay(text: string): string[][] {
  const lines = text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
  return [[text.trim()], lines, splitShellWords(text)];
}

export function splitShellWords(text: string): string[] {
  const unquote = (_: string, single?: string, double?: string, escaped?: string): string =>
    single ?? double?.replace(/\\([\\"$`])/g, '$1') ?? escaped ?? '';
  return (text.match(WORD) ?? []).map((word) => word.replace(QUOTING, unquote));
}

/** Whether a path is independent of the current folder. */
export const isFullPath = (word: string): boolean => /^(?:\/|~\/|file:\/\/)/i.test(word);

export function resolvePath(word: string, { cwd, home }: BaseFolders): string {
  if (!/^file:\/\//i.test(word)) return resolve(cwd, expandHome(word, home));
  try {
    // Some desktops put this machine's name in the URL, and leave `#` and `?` unescaped.
    return fileURLToPath(word.replace(/^file:\/\/[^/]*/i, 'file://').replace(/[#?]/g, encodeURIComponent));
  } catch {
    return word;
  }
}

/** Escapes a path so that `splitShellWords` reads it as one word. */
export const escapePath = (path: string): string => path.replace(/[ \t\r\n'"\\]/g, '\\$&');
