// Knows which arguments of common programs are paths, hosts or nested commands.
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Arguments, FETCH_OPTION } from './options.ts';
import type { Sight } from './sight.ts';
import { writtenBy } from './writes.ts';

const WRAPPER = /^(sudo|doas|env|command|exec|nohup|nice|time|timeout|xargs|setsid|stdbuf)$/;
/** Matches a wrapper's option followed by its value, as in `sudo -u root`. */
const WRAPPER_OPTION = /^(-[ugI] |-s [A-Z]+$)/;
const MAX_WRAPPING = 16;
const SHELL = /^(sh|bash|zsh|dash|ksh)$/;
const FETCHES = /^(curl|wget|https?|xh)$/;
const CONNECTS = /^(ssh|sftp|mosh|nc|ncat|netcat|telnet|ftp|ping|dig|nslookup)$/;
const COPIES = /^(scp|rsync|git)$/;
/** These programs do not connect to a URL that appears in the middle of an argument. */
const QUOTES = /^(echo|printf|grep|rg|sed|git|gh)$/;
/** The options of the connecting programs that take a value, which must not be mistaken for the host. */
const CONNECT_OPTION = /^-[ipolFJLRDcwWE]$/;

export const URL_START = /^[a-z][a-z0-9+.-]{0,30}:\/\//i;
const URL_WITHIN = /\b(?:https?|wss?|ftps?|ssh|git):\/\/[^\s'"`<>(),;]+/gi;
const REMOTE_PATH = /^(?:[\w.-]+@)?([a-z0-9][\w.-]*):(?!\/\/)/i;

export function seeUrl(sight: Sight, url: string): void {
  if (!/^file:/i.test(url)) return void sight.hosts.add(url);
  try {
    sight.addPath(fileURLToPath(url), sight.place.workspace, 'read');
  } catch {
    sight.hosts.add(url);
  }
}

export interface Invocation {
  readonly words: readonly string[];
  /** The text of the command's here-documents and here-strings. */
  readonly inputs: readonly string[];
  readonly folder: string;
}

export function seeProgram(sight: Sight, invocation: Invocation, nested: (source: string) => void): void {
  const { words, inputs, folder } = invocation;
  const start = words.findIndex(
    (word, at) =>
      !WRAPPER.test(basename(word)) && !/^[-\d]|=/.test(word) && !WRAPPER_OPTION.test(`${words[at - 1]} ${word}`),
  );
  // Record the command without its wrappers too, so that `^git push` matches `timeout 9 /usr/bin/git push`.
  for (const [at, word] of words.slice(0, Math.min(start + 1, MAX_WRAPPING)).entries()) {
    const name = basename(word);
    if (at === start || WRAPPER.test(name)) sight.commands.add([name, ...words.slice(at + 1)].join(' '));
  }
  const [path = '', ...args] = words.slice(Math.max(start, 0));
  const program = basename(path);
  const script = SHELL.test(program) ? args.find((_, at) => /^-[a-z]*c$/.test(args[at - 1] ?? '')) : undefined;
  if (script !== undefined) nested(script);
  else if (SHELL.test(program)) for (const input of inputs) nested(input);
  if (program === 'eval') nested(args.join(' '));
  if (path.includes('/')) sight.addPath(path, folder, 'program');

  const written = new Set(writtenBy(program, args));
  for (const each of written) sight.addPath(each, folder, 'write');
  for (const host of hostsOf(program, args)) if (!URL_START.test(host) && !written.has(host)) sight.hosts.add(host);
  for (const word of args) {
    if (word === script || written.has(word)) continue;
    // Extract the value from `--file=x`, `if=x` or curl's `@x`.
    const value = word.replace(/^[\w-]+=/, '').replace(/^@/, '');
    const writes = /^(of|--output)=/.test(word);
    if (URL_START.test(value)) seeUrl(sight, value.split(/\s/, 1)[0] ?? value);
    else if (!value.startsWith('-')) sight.addPath(value, folder, writes ? 'write' : 'mention');
    if (!QUOTES.test(program)) for (const [url] of word.matchAll(URL_WITHIN)) seeUrl(sight, url);
  }
}

function hostsOf(program: string, args: readonly string[]): string[] {
  if (CONNECTS.test(program)) {
    const given = new Arguments(args, CONNECT_OPTION);
    const jumps = given.valuesOf(/^-J$/).flatMap((list) => list.split(','));
    // dig's options begin with a plus sign.
    return [...jumps, ...given.operands.filter((word) => !word.startsWith('+')).slice(0, 1)];
  }
  if (FETCHES.test(program)) {
    const given = new Arguments(args, FETCH_OPTION[program === 'wget' ? 'wget' : 'curl']);
    const words = [...given.operands, ...given.valuesOf(/^--(url|proxy)$/)];
    return words.filter((word) => /^localhost|^[\w@:-]+\.\w|^\[/.test(word));
  }
  if (!COPIES.test(program)) return [];
  // In git, `HEAD:file` and `main:main` look like `host:path`, so a remote must also have a user name.
  const remotes = program === 'git' ? args.filter((word) => /^[\w.-]+@[\w.-]+:/.test(word)) : args;
  return remotes.flatMap((word) => REMOTE_PATH.exec(word)?.[1] ?? []);
}
