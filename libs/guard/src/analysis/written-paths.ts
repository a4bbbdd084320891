// Knows which arguments of common programs are paths that they write to.
import { basename } from 'node:path';
import { FETCH_OPTION, ProgramArguments } from './program-arguments.ts';

const TARGET = /^(-[a-zA-Z]*t|--target-directory)$/;
const INSTALL_OPTION = /^(-[a-zA-Z]*[tmog]|--(target-directory|mode|owner|group))$/;
const SCRIPT = /^(-[a-zA-Z]*[ef]|--expression|--file)$/;
const IN_PLACE = /^(-[a-z]*i|-[A-LN-Z]i|--in-place)/;
const CURL_OUTPUT = /^(-[a-zA-Z]*[ocD]|--(output|output-dir|cookie-jar|dump-header))$/;
const WGET_OUTPUT = /^(-[a-zA-Z]*[OoP]|--(output-document|output-file|directory-prefix))$/;
/** Options whose value is a time, a size, a mode or a file that is only read. */
const NOT_WRITTEN: Readonly<Record<string, RegExp>> = { touch: /^-[rdt]$/, truncate: /^-[rs]$/, mkdir: /^-m$/ };

export function findWrittenPaths(program: string, words: readonly string[]): readonly string[] {
  switch (program) {
    case 'rm':
    case 'rmdir':
    case 'tee':
    case 'touch':
    case 'mkdir':
    case 'truncate':
    case 'shred':
    case 'unlink':
      return new ProgramArguments(words, NOT_WRITTEN[program]).operands;
    case 'mv': {
      const args = new ProgramArguments(words, TARGET);
      return [...args.operands, ...args.valuesOf(TARGET)];
    }
    case 'cp':
    case 'ln':
    case 'install': {
      const args = new ProgramArguments(words, program === 'install' ? INSTALL_OPTION : TARGET);
      if (args.has(TARGET)) return args.valuesOf(TARGET);
      // With one operand, `ln` creates a link with the same name in the current folder.
      const named = program === 'ln' && args.operands.length === 1;
      return args.operands.slice(-1).map((path) => (named ? basename(path) : path));
    }
    case 'chmod':
    case 'chown':
    case 'chgrp': {
      // The first operand is a mode or an owner, unless an option has given one.
      const args = new ProgramArguments(words);
      return args.operands.slice(args.has(/^(-[rwxXst]+|--reference)$/) ? 0 : 1);
    }
    case 'sed':
    case 'perl': {
      const args = new ProgramArguments(words, SCRIPT);
      // BSD sed needs an empty argument after -i.
      return args.has(IN_PLACE) ? args.operands.filter(Boolean).slice(args.has(SCRIPT) ? 0 : 1) : [];
    }
    case 'find': {
      const tests = words.findIndex((word) => /^[-(!]/.test(word));
      return words.includes('-delete') ? (tests > 0 ? words.slice(0, tests) : ['.']) : [];
    }
    case 'curl':
    case 'wget': {
      const output = program === 'curl' ? CURL_OUTPUT : WGET_OUTPUT;
      return new ProgramArguments(words, FETCH_OPTION[program]).valuesOf(output).filter((path) => path !== '-');
    }
    default:
      return [];
  }
}
