// Decides which paths may be recorded or shown: those inside the workspace's boundaries (S6) that no policy forbids.
import { join, relative } from 'node:path';
import type { Policy } from '@belay/guard';
import { excludedEntries, type WorkspaceRoots } from '@belay/workspace';
import { type Name, nameOf, textOf } from './names.ts';
import { refusals } from './refusals.ts';

export class Bounds {
  /** Changes whenever the policies do, and so whenever the set of forbidden paths may have changed. */
  readonly digest: string;
  /** Options that keep git from even walking the paths outside the boundaries. */
  readonly excludes: readonly string[];
  readonly place: WorkspaceRoots;
  readonly #policies: readonly Policy[];
  readonly #beyond: readonly Name[];

  constructor(place: WorkspaceRoots, policies: readonly Policy[]) {
    const broken = policies.find(({ errors }) => errors.length > 0);
    if (broken) throw refusals.brokenPolicy(broken.path);
    const starts = excludedEntries(place.workspace, place).map(({ parent, name }) =>
      join('/', relative(place.workspace, parent), '/').concat(name === undefined ? '.' : `${name}/`),
    );
    this.place = place;
    this.#policies = policies;
    this.#beyond = starts.map((start) => nameOf(start.slice(1)));
    this.excludes = starts.map((start) => `--exclude=${start.replace(/[\\*?[]/g, '\\$&').replace(/\.$/, '.*')}`);
    this.digest = policies.map(({ digest }) => digest).join();
  }

  isBeyond(name: Name): boolean {
    return this.#beyond.some((start) => name.startsWith(start));
  }

  /** This is slow, so call it only for files that have changed. */
  forbids(name: Name): boolean {
    return this.#policies.some((policy) => policy.hides(join(this.place.workspace, textOf(name)), this.place));
  }
}
