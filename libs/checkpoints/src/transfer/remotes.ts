// Which of a repository's remotes may cross to another machine, and whether two of them are the same.
import type { Git } from '../git/git.ts';
import { MAX_REMOTES } from './limits.ts';

export interface Remote {
  readonly name: string;
  readonly url: string;
}

const NAME = /^\w[\w.-]*$/;
const WITH_SCHEME = /^(https?|ssh|git):\/\/(?:([^/]*)@)?(\w[\w.-]*|\[[\da-f:]+\])(:\d+)?(\/[^?#]*)(?:[?#].*)?$/i;
const SCP_LIKE = /^(?:\w[\w.-]*@)?(\w[\w.-]*):(?!:|-|\/\/)([^@]+)$/;

/** Returns the URL without credentials. Returns undefined for a local path, a helper such as `ext::`, or an option. */
export function cleanUrl(url: string): string | undefined {
  if (/[\s\p{C}]/u.test(url)) return undefined;
  const [, scheme, login = '', host, port = '', path] = WITH_SCHEME.exec(url) ?? [];
  if (!scheme) return SCP_LIKE.test(url) ? url : undefined;
  // Over HTTP, the user's name is often a token.
  const user = scheme.toLowerCase() === 'ssh' ? /^\w[\w.-]*(?=:|$)/.exec(login)?.[0] : undefined;
  return `${scheme}://${user ? `${user}@` : ''}${host}${port}${path}`;
}

/** The same for a repository's ssh and https addresses. */
export function identifyRemote(url: string): string {
  const full = WITH_SCHEME.exec(url);
  const [host, path = ''] = full ? [full[3], full[5]] : (SCP_LIKE.exec(url)?.slice(1) ?? []);
  return `${host}/${path.replace(/^\/+|(\.git)?\/*$/g, '')}`.toLowerCase();
}

export const keepSafeRemotes = (remotes: readonly Remote[]): Remote[] =>
  remotes
    .flatMap(({ name, url }) => {
      const clean = NAME.test(name) && cleanUrl(url);
      return clean ? { name, url: clean } : [];
    })
    .slice(0, MAX_REMOTES);

export async function readRemotes(git: Git): Promise<Remote[]> {
  const listed = (await git.tryRun(['remote', '--verbose'])) ?? '';
  return [...listed.matchAll(/^(.+)\t(.+) \(fetch\)/gm)].map(([, name = '', url = '']) => ({ name, url }));
}
