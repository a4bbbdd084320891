// Predicts how the shell would expand a word: known variables, one level of braces, and globs.
import { readdirSync } from 'node:fs';
import type { Word, WordPart } from 'unbash';
import type { CallAnalysis } from './call-analysis.ts';
import { matchesWildcards } from './wildcards.ts';

const MAX_MATCHES = 1000;
/** A longer value cannot be a path, and a command that keeps doubling a variable could otherwise fill memory. */
const MAX_VALUE_LENGTH = 4096;

export interface ShellState {
  folder: string;
  readonly variables: Map<string, string>;
}

export function expandWord(word: Word, shell: ShellState, analysis: CallAnalysis): string[] {
  const { parts } = word;
  if (!parts) return [word.value];
  let values = [''];
  for (const part of parts) {
    const endings = expandPart(part, shell);
    if (endings.length > 1 && !analysis.countWork(values.length * endings.length)) return [];
    values = values.flatMap((start) => endings.map((ending) => start + ending)).slice(0, MAX_MATCHES);
  }
  if (!parts.some(({ type }) => type === 'Glob' || type === 'BraceExpansion')) return values;
  const globs = values.filter((value) => /[*?[]/.test(value));
  return [
    ...values,
    ...globs.flatMap((glob) => expandGlob(analysis.makeAbsolute(glob, shell.folder), analysis)).slice(0, MAX_MATCHES),
  ];
}

/** A part whose value is only known at run time is left as written. */
function expandPart(part: WordPart, shell: ShellState): string[] {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [part.value];
    case 'DoubleQuoted':
    case 'LocaleString':
      return [part.parts.flatMap((inner) => expandPart(inner, shell)).join('')];
    case 'BraceExpansion':
      return part.text.slice(1, -1).split(',', MAX_MATCHES);
    case 'SimpleExpansion':
    case 'ParameterExpansion': {
      const name = part.text.replace(/[${}]/g, '');
      return [(name === 'PWD' ? shell.folder : shell.variables.get(name))?.slice(0, MAX_VALUE_LENGTH) ?? part.text];
    }
    default:
      return [part.text];
  }
}

function expandGlob(pattern: string, analysis: CallAnalysis): string[] {
  let paths = [''];
  for (const name of pattern.split('/').slice(1)) {
    if (!analysis.countWork(paths.length)) return [];
    // Treat a bracket expression as matching any one character, which can only add matches.
    const wildcards = name.replace(/\[[^[\]]+\]/g, '?');
    const matches = (entry: string): boolean =>
      (entry[0] !== '.' || name[0] === '.') && matchesWildcards(wildcards, entry);
    const listMatches = (path: string): string[] =>
      /[*?]/.test(wildcards) ? readFolder(path).filter(matches) : [name];
    paths = paths.flatMap((path) => listMatches(path).map((entry) => `${path}/${entry}`)).slice(0, MAX_MATCHES);
  }
  return paths;
}

function readFolder(folder: string): string[] {
  try {
    return readdirSync(`${folder}/`);
  } catch {
    return [];
  }
}
