// Paths as people type them and terminals drop them: bare, quoted, backslash-escaped, `file://` or from `~`.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export interface Whereabouts {
  readonly cwd: string;
  readonly home: string;
}

/** An open quote runs to the end, since completion sees paths that are still being typed. */
const WORD = /(?:'[^']*'?|"(?:\\.|[^"\\])*"?|\\.?|[^ \t\r\n'"\\])+/gs;
const QUOTING = /'([^']*)'?|"((?:\\.|[^"\\])*)"?|\\(.?)/gs;

/** Each way to read the text, likeliest first: as one path, as one to a line, and as a shell's words. */
export function readings(text: string): string[][] {
  const lines = text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
  return [[text.trim()], lines, shellWords(text)];
}

export function shellWords(text: string): string[] {
  const unquote = (_: string, single?: string, double?: string, escaped?: string): string =>
    single ?? double?.replace(/\\([\\"$`])/g, '$1') ?? escaped ?? '';
  return (text.match(WORD) ?? []).map((word) => word.replace(QUOTING, unquote));
}

/** It says where it is without help from the current folder. */
export const isFull = (word: string): boolean => /^(?:\/|~\/|file:\/\/)/i.test(word);

export function absolute(word: string, { cwd, home }: Whereabouts): string {
  if (/^~(?:\/|$)/.test(word)) return resolve(home, word.slice(2));
  if (!/^file:\/\//i.test(word)) return resolve(cwd, word);
  try {
    // Some desktops name this machine as the host, and leave `#` and `?` unescaped.
    return fileURLToPath(word.replace(/^file:\/\/[^/]*/i, 'file://').replace(/[#?]/g, encodeURIComponent));
  } catch {
    return word;
  }
}

/** As `shellWords` will read it back. */
export const escaped = (path: string): string => path.replace(/[ \t\r\n'"\\]/g, '\\$&');
