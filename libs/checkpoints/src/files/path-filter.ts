// Decides which paths may be recorded or shown: those inside the workspace's boundaries (S6) that no policy forbids.
import { join, relative } from 'node:path';
import type { Policy } from '@belay/guard';
import { excludedEntries, type WorkspaceRoots } from '@belay/workspace';
import { refusals } from '../refusals.ts';
import { decodeName, encodeName, type FileName } from './file-name.ts';

export class PathFilter {
  /** Changes whenever the policies do, and so whenever the set of forbidden paths may have changed. */
  readonly digest: string;
  /** Options that keep git from even walking the paths outside the boundaries. */
  readonly gitExcludes: readonly string[];
  readonly roots: WorkspaceRoots;
  readonly #policies: readonly Policy[];
  readonly #outsidePrefixes: readonly FileName[];

  constructor(roots: WorkspaceRoots, policies: readonly Policy[]) {
    const broken = policies.find(({ errors }) => errors.length > 0);
    if (broken) throw refusals.brokenPolicy(broken.path);
    const prefixes = excludedEntries(roots.workspace, roots).map(({ parent, name }) =>
      join('/', relative(roots.workspace, parent), '/').concat(name === undefined ? '.' : `${name}/`),
    );
    this.roots = roots;
    this.#policies = policies;
    this.#outsidePrefixes = prefixes.map((prefix) => encodeName(prefix.slice(1)));
    this.gitExcludes = prefixes.map((prefix) => `--exclude=${prefix.replace(/[\\*?[]/g, '\\$&').replace(/\.$/, '.*')}`);
    this.digest = policies.map(({ digest }) => digest).join();
  }

  isOutside(name: FileName): boolean {
    return this.#outsidePrefixes.some((prefix) => name.startsWith(prefix));
  }

  /** This is slow, so call it only for files that have changed. */
  forbids(name: FileName): boolean {
    return this.#policies.some((policy) => policy.hides(join(this.roots.workspace, decodeName(name)), this.roots));
  }
}
