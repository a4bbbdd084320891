// What common programs do with their arguments: which they write, which are hosts, and which are commands.
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Sight } from './sight.ts';

const WRAPPER = /^(sudo|doas|env|command|exec|nohup|nice|time|timeout|xargs|setsid|stdbuf)$/;
const SHELL = /^(sh|bash|zsh|dash|ksh)$/;
const WRITES_ALL = /^(rm|rmdir|mv|tee|touch|mkdir|truncate|shred|unlink)$/;
const WRITES_LAST = /^(cp|ln|install)$/;
/** Their first operand is a mode, an owner or a script. */
const WRITES_REST = /^(chmod|chown|chgrp|sed)$/;
const FETCHES = /^(curl|wget|https?|xh)$/;
const CONNECTS = /^(ssh|sftp|mosh|nc|ncat|netcat|telnet|ftp|ping|dig|nslookup)$/;
const COPIES = /^(scp|rsync|git)$/;
/** A URL in the middle of their text is only text. */
const QUOTES = /^(echo|printf|grep|rg|sed|git|gh)$/;
/** Options of the programs that fetch and connect whose next word is no host. */
const FETCH_OPTION = /^(-[a-zA-Z]*[odHXuAebcFTwmDK]|--(output.*|data.*|header|request|user.*|form|json|max-time))$/;
const CONNECT_OPTION = /^-[ipolFLRDcwWE]$/;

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

export function seeProgram(sight: Sight, words: string[], folder: string, nested: (source: string) => void): void {
  const start = words.findIndex((word) => !WRAPPER.test(basename(word)) && !/^[-\d]|=/.test(word));
  const [path = '', ...args] = words.slice(Math.max(start, 0));
  const program = basename(path);
  const operands = args.filter((word) => !word.startsWith('-'));
  const script = SHELL.test(program) ? args.find((_, at) => /^-[a-z]*c$/.test(args[at - 1] ?? '')) : undefined;
  if (script !== undefined) nested(script);
  if (program === 'eval') nested(args.join(' '));
  if (path.includes('/')) sight.addPath(path, folder, 'program');

  const written = new Set(writtenBy(program, args, operands));
  for (const host of hostsOf(program, args)) if (!URL_START.test(host) && !written.has(host)) sight.hosts.add(host);
  for (const word of args) {
    if (word === script) continue;
    // As in `--file=x`, `if=x` and curl's `@x`.
    const value = word.replace(/^[\w-]+=/, '').replace(/^@/, '');
    const writes = written.has(word) || /^(of|--output(-document)?)=/.test(word);
    if (URL_START.test(value)) seeUrl(sight, value.split(/\s/, 1)[0] ?? value);
    else if (!value.startsWith('-')) sight.addPath(value, folder, writes ? 'write' : 'mention');
    if (!QUOTES.test(program)) for (const [url] of word.matchAll(URL_WITHIN)) seeUrl(sight, url);
  }
}

function writtenBy(program: string, args: readonly string[], operands: readonly string[]): readonly string[] {
  if (program === 'sed' && !args.some((word) => /^(-[a-zA-Z]*i|--in-place)/.test(word))) return [];
  if (WRITES_REST.test(program)) return operands.slice(1);
  if (WRITES_LAST.test(program)) return operands.slice(-1);
  if (!FETCHES.test(program)) return WRITES_ALL.test(program) ? operands : [];
  const option = program === 'wget' ? /^(-[a-zA-Z]*O|--output-document)$/ : /^(-[a-zA-Z]*o|--output)$/;
  return args.filter((_, at) => option.test(args[at - 1] ?? ''));
}

function hostsOf(program: string, args: readonly string[]): string[] {
  const without = (option: RegExp): string[] =>
    args.filter((word, at) => !word.startsWith('-') && !option.test(args[at - 1] ?? ''));
  if (CONNECTS.test(program)) return without(CONNECT_OPTION).slice(0, 1);
  if (FETCHES.test(program)) return without(FETCH_OPTION).filter((word) => /^localhost|^[\w@:-]+\.\w|^\[/.test(word));
  if (!COPIES.test(program)) return [];
  // In git, `HEAD:file` and `main:main` have the same shape as a host and a path.
  const remotes = program === 'git' ? args.filter((word) => /^[\w.-]+@[\w.-]+:/.test(word)) : args;
  return remotes.flatMap((word) => REMOTE_PATH.exec(word)?.[1] ?? []);
}
