// HushSpec's path globs and host patterns.
import { posix } from 'node:path';
import { domainToASCII } from 'node:url';
import { expandHome } from '@belay/home';
import { realPath, type WorkspaceRoots } from '@belay/workspace';

const PATH_TOKENS: Readonly<Record<string, string>> = { '**/': '(?:[^]*/)?', '**': '[^]*', '*': '[^/]*', '?': '[^/]' };
const HOST_TOKENS: Readonly<Record<string, string>> = { '**': '.+', '*': '[^.]+' };
const IP_LITERAL = /^(\[|[\d.]+$)/;

function toAnchoredRegex(tokens: readonly string[], translations: Readonly<Record<string, string>>): RegExp {
  const parts = tokens.map((token) => translations[token] ?? token.replace(/[\\^$.?()[\]{}|+]/, '\\$&'));
  return new RegExp(`^${parts.join('')}$`, 'u');
}

export function normalizePath(path: string): string {
  return posix.normalize(path.normalize('NFC').replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
}

/** A path pattern. It is relative to the workspace, unless it starts with `/`, `**` or `~/` (the home folder). */
export class Glob {
  /** The folders before the first wildcard. */
  readonly #base: string | undefined;
  readonly #rest: RegExp;
  readonly #restInAnyCase: RegExp;

  constructor(text: string) {
    const pattern = text.normalize('NFC');
    const wildcard = pattern.search(/[*?]/);
    const split = wildcard < 0 ? pattern.length : pattern.lastIndexOf('/', wildcard) + 1;
    this.#base = pattern.startsWith('**') ? undefined : pattern.slice(0, split);
    const rest = this.#base === undefined || wildcard < 0 ? pattern.slice(split) : `/${pattern.slice(split)}`;
    // A pattern with no wildcard and a trailing slash means the folder and everything in it.
    const remainder = wildcard < 0 && pattern.endsWith('/') ? '/**' : rest;
    this.#rest = toAnchoredRegex(remainder.match(/(?<=^|\/)\*\*\/|\*\*|./gsu) ?? [], PATH_TOKENS);
    this.#restInAnyCase = new RegExp(this.#rest, 'iu');
  }

  /**
   * Returns a test for paths. A ban also covers the real path of its base folder (`/private/etc` for `/etc`), and
   * ignores case, because on many disks `.ENV` is `.env`. A pattern that allows access does neither.
   */
  createMatcher(roots: WorkspaceRoots, isBan: boolean): (path: string) => boolean {
    const pattern = isBan ? this.#restInAnyCase : this.#rest;
    if (this.#base === undefined) return (path) => pattern.test(path);
    const expanded = this.#base.startsWith('~') ? expandHome(this.#base, realPath(roots.userHome)) : this.#base;
    const base = normalizePath(expanded.startsWith('/') ? expanded : `${roots.workspace}/${expanded}`);
    const bases = (isBan ? [base, normalizePath(realPath(base))] : [base]).map((each) => (each === '/' ? '' : each));
    const foldCase = (text: string): string => (isBan ? text.toLowerCase() : text);
    return (path) =>
      bases.some(
        (each) => foldCase(path.slice(0, each.length)) === foldCase(each) && pattern.test(path.slice(each.length)),
      );
  }
}

/** Extracts the host from a URL, `host:port` or `user@host`. */
export function parseHost(target: string): string {
  const authority = target.replace(/^[^/]*:\/\//, '').split(/[/?#]/, 1)[0] ?? '';
  // Programs disagree about where an authority with a backslash ends, so return a value that matches no pattern.
  if (authority.includes('\\')) return `[${authority}]`;
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  const bare = host.startsWith('[') ? host.slice(0, host.indexOf(']') + 1) : host.replace(/:\d*$/, '');
  // This also decodes percent escapes and unusual forms of IPv4 address, as a program that connects to the host would.
  return (domainToASCII(bare) || bare.toLowerCase()).replace(/\.$/, '');
}

export function compileHostPattern(text: string): (host: string) => boolean {
  const labels = text.toLowerCase().replace(/\.$/, '').split('.');
  const pattern = labels.map((label) => (/[^ -~]/.test(label) ? domainToASCII(label) : label)).join('.');
  const regex = toAnchoredRegex(pattern.match(/\*\*|./gsu) ?? [], HOST_TOKENS);
  return (host) => (IP_LITERAL.test(host) ? host === pattern : regex.test(host));
}
