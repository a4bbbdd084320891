// Finds and starts ripgrep, and keeps it out of folders that are not part of the workspace (S6).

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import type { Environment } from '@belay/home';
import { trustedPath } from '../paths/repository.ts';
import { excludedEntries } from '../paths/roots.ts';
import { type Subprocess, startProcess } from '../processes/start.ts';
import { toolEnvironment } from '../secrets/redact.ts';

/** A config file could make ripgrep follow links or run a preprocessor. Names are separated by NUL. */
const FLAGS = ['--no-config', '--no-messages', '--hidden', '--null'];

export interface SearchScope {
  /** The real path of the folder that ripgrep runs in. */
  readonly folder: string;
  readonly settings: Environment;
  readonly signal: AbortSignal;
}

/** Starts ripgrep on `targets`, or on the whole folder. It never enters `.git` or what the workspace leaves out. */
export function startRipgrep(scope: SearchScope, flags: readonly string[], ...targets: string[]): Subprocess {
  const { folder, settings, signal } = scope;
  // The last glob that matches wins, so these come after the caller's.
  const excluded = ['!.git', ...exclusions(folder, settings)].map((glob) => `--glob=${glob}`);
  const args = [...FLAGS, ...flags, ...excluded, ...targets];
  return startProcess(
    {
      program: findRipgrep(settings),
      args,
      cwd: folder,
      env: { ...toolEnvironment(settings), PATH: trustedPath(settings, folder) },
    },
    { signal },
  );
}

/** A belay that was copied over ssh has no node_modules. It uses the ripgrep that came with it, or the one on PATH. */
function findRipgrep({ BELAY_HOME = '' }: Environment): string {
  try {
    // Without a config file, Deno can find a package only through `require`.
    return createRequire(import.meta.url)('@vscode/ripgrep').rgPath;
  } catch {
    const brought = join(BELAY_HOME, 'programs', 'ripgrep', 'bin', 'rg');
    return BELAY_HOME && existsSync(brought) ? brought : 'rg';
  }
}

/** Globs anchored at `root`. The engine's home folder and the opening window's can differ, so both are excluded. */
function exclusions(root: string, settings: Environment): string[] {
  const literal = (path: string): string => path.replace(/[\\*?[\]{}! ]/g, '\\$&');
  return [homedir(), settings.HOME || homedir()]
    .flatMap((userHome) =>
      excludedEntries(root, { userHome, belayHome: settings.BELAY_HOME ?? join(userHome, '.belay') }),
    )
    .map(({ parent, name }) => `!${join('/', literal(relative(root, parent)), name ? literal(name) : '.*')}`);
}
