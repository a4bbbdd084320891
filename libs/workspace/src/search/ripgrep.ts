// Finds ripgrep, and keeps it out of what a folder contains but is not part of it (S6).

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import type { Environment } from '@belay/home';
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
    { program: findRipgrep(settings), args, cwd: folder, env: toolEnvironment(settings) },
    { signal },
  );
}

/** A belay that was copied here over ssh has no packages. It brought ripgrep along, unless PATH had it. */
export function findRipgrep({ BELAY_HOME = '' }: Environment): string {
  try {
    // Deno with no config finds a package only the way `require` does.
    return createRequire(import.meta.url)('@vscode/ripgrep').rgPath;
  } catch {
    const brought = join(BELAY_HOME, 'programs', 'ripgrep', 'bin', 'rg');
    return BELAY_HOME && existsSync(brought) ? brought : 'rg';
  }
}

/** Globs anchored at `root`. The engine's home folder and the opener's can differ, and both are left out. */
function exclusions(root: string, settings: Environment): string[] {
  const literal = (path: string): string => path.replace(/[\\*?[\]{}! ]/g, '\\$&');
  return [homedir(), settings.HOME || homedir()]
    .flatMap((userHome) =>
      excludedEntries(root, { userHome, belayHome: settings.BELAY_HOME ?? join(userHome, '.belay') }),
    )
    .map(({ parent, name }) => `!${join('/', literal(relative(root, parent)), name ? literal(name) : '.*')}`);
}
