// Offers the user's package caches to commands. A cache is mounted read-only, and the private home gets a link to each
// of its files, so that a tool can add to the cache without changing the real one.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '@belay/home';
import { realPath } from '@belay/workspace';
import type { Mount } from '../backend.ts';

interface Cache {
  /** Relative to the home folder. */
  readonly folder: string;
  /** A variable that moves the first part of `folder`. */
  readonly variable?: string;
  /** Linking takes about a second for 25,000 files, so it waits for a file of this name or a command that matches. */
  readonly marker?: string;
  readonly command: RegExp;
  /** The subfolders to link, and those to copy because the tool changes their files in place. */
  readonly linked: readonly string[];
  readonly copied?: readonly string[];
}

const CACHES: readonly Cache[] = [
  {
    folder: '.cargo/registry',
    variable: 'CARGO_HOME',
    marker: 'Cargo.toml',
    command: /\bcargo\b/,
    linked: ['cache'],
    copied: ['index'],
  },
  { folder: '.cargo/git', variable: 'CARGO_HOME', marker: 'Cargo.toml', command: /\bcargo\b/, linked: ['db'] },
  { folder: '.m2/repository', marker: 'pom.xml', command: /\bmvnw?\b/, linked: ['.'] },
  {
    folder: 'go/pkg/mod/cache',
    variable: 'GOPATH',
    marker: 'go.mod',
    command: /\bgo (build|test|run|mod)\b/,
    linked: ['download'],
  },
  {
    folder: '.npm/_cacache',
    command: /\bnpm\b[^;&|]* (i|install|ci|add|update)\b/,
    linked: ['content-v2'],
    copied: ['index-v5'],
  },
  { folder: '.cache/pip', command: /\bpip3? install\b/, linked: ['.'] },
];

export const CACHE_MARKERS: readonly string[] = CACHES.flatMap(({ marker }) => marker ?? []);

/** Runs in the sandbox, where a link that a command left in the private home cannot lead anywhere else. */
const LINK_SCRIPT = `from=$1 to=$HOME/$2 linked=$3 copied=$4
mkdir -p "$to" && cd "$from" || exit
for each in $linked; do cp -Rsn "$from/$each" "$to/"; done
for each in $copied; do cp -Rn "$from/$each" "$to/"; done
find "$to" -type d ! -perm -u+w -exec chmod u+w {} +`;

export class Caches {
  /** Links from an earlier sandbox lead to these, so all are mounted from the start. */
  readonly mounts: readonly Mount[];
  readonly #waiting: Map<Cache, string>;

  constructor(env: Environment, home: string, isExcluded: (path: string) => boolean) {
    const found = CACHES.flatMap((cache) => {
      const [first = '', ...rest] = cache.folder.split('/');
      const source = realPath(join(env[cache.variable ?? ''] || join(home, first), ...rest));
      const path = `/run/caches/${cache.folder.replaceAll('/', '-')}`;
      return existsSync(source) && !isExcluded(source) ? { cache, source, path } : [];
    });
    this.mounts = found.map(({ path, source }) => ({ path, source, access: 'read' }));
    this.#waiting = new Map(found.map(({ cache, path }) => [cache, path]));
  }

  /** Returns the arguments for `sh` that link each cache that this command is the first to want. */
  takeWanted(script: string, markers: ReadonlySet<string>): string[][] {
    const wanted = [...this.#waiting].filter(
      ([{ marker = '', command }]) => markers.has(marker) || command.test(script),
    );
    for (const [cache] of wanted) this.#waiting.delete(cache);
    return wanted.map(([{ folder, linked, copied = [] }, path]) => [
      '-c',
      LINK_SCRIPT,
      'sh',
      path,
      folder,
      linked.join(' '),
      copied.join(' '),
    ]);
  }
}
