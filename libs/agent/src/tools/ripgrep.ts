// Finds ripgrep, and keeps it out of what a folder contains but is not part of it (S6).
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import type { Environment } from '../agent.ts';
import { leftOut } from '../edges.ts';

/** A belay that was copied here over ssh has no packages. It brought ripgrep along, unless PATH had it. */
export async function findRipgrep({ BELAY_HOME = '' }: Environment): Promise<string> {
  try {
    // Deno with no config finds a package only the way `require` does.
    return createRequire(import.meta.url)('@vscode/ripgrep').rgPath;
  } catch {
    const brought = join(BELAY_HOME, 'programs', 'ripgrep', 'bin', 'rg');
    return BELAY_HOME && existsSync(brought) ? brought : 'rg';
  }
}

/** Globs anchored at `root`. The engine's home folder and the opener's can differ, and both are left out. */
export function exclusions(root: string, settings: Environment): string[] {
  const literal = (path: string): string => path.replace(/[\\*?[\]{}! ]/g, '\\$&');
  return [homedir(), settings.HOME || homedir()]
    .flatMap((userHome) => leftOut(root, { userHome, belayHome: settings.BELAY_HOME ?? join(userHome, '.belay') }))
    .map(({ parent, name }) => `!${join('/', literal(relative(root, parent)), name ? literal(name) : '.*')}`);
}
