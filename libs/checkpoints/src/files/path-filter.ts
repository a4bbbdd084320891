// Decides which paths may be recorded or shown: those inside the workspace's boundaries (S6) that no policy forbids.
import { join, relative } from 'node:path';
import type { Policy } from '@belay/guard';
import { excludedEntries, type WorkspaceRoots } from '@belay/workspace';
import { refusals } from '../refusals.ts';
import { inBatches, timeSlice } from '../time-slice.ts';
import { decodeName, encodeName, type FileName } from './file-name.ts';

const JUDGED_AT_ONCE = 500;

export class PathFilter {
  /** Changes whenever the policies do, and so whenever the set of forbidden paths may have changed. */
  readonly digest: string;
  /** Options that keep git from even walking the paths outside the boundaries. */
  readonly gitExcludes: readonly string[];
  readonly roots: WorkspaceRoots;
  readonly #policies: readonly Policy[];
  readonly #outsidePrefixes: readonly FileName[];
  readonly #inner: PathFilter | undefined;

  /** `inner` is the filter of a folder in the workspace, whose policies also apply. */
  constructor(roots: WorkspaceRoots, policies: readonly Policy[], inner?: PathFilter) {
    const broken = policies.find(({ errors }) => errors.length > 0);
    if (broken) throw refusals.brokenPolicy(broken.path);
    const prefixes = excludedEntries(roots.workspace, roots).map(({ parent, name }) =>
      join('/', relative(roots.workspace, parent), '/').concat(name === undefined ? '.' : `${name}/`),
    );
    this.roots = roots;
    this.#policies = policies;
    this.#inner = inner;
    this.#outsidePrefixes = prefixes.map((prefix) => encodeName(prefix.slice(1)));
    this.gitExcludes = prefixes.map((prefix) => `--exclude=${prefix.replace(/[\\*?[]/g, '\\$&').replace(/\.$/, '.*')}`);
    this.digest = [...policies, ...(inner?.digest ? [inner] : [])].map(({ digest }) => digest).join();
  }

  /** The paths of the policies, and of the files that they extend. */
  get policyFiles(): string[] {
    return [...this.#policies.flatMap(({ files }) => files), ...(this.#inner?.policyFiles ?? [])];
  }

  isOutside(name: FileName): boolean {
    return this.#outsidePrefixes.some((prefix) => name.startsWith(prefix));
  }

  /** This is slow. For many names, use `selectForbidden`. */
  forbids(name: FileName): boolean {
    return this.#listHidden([this.#toPath(name)]).length > 0;
  }

  async selectForbidden(names: readonly FileName[], signal?: AbortSignal): Promise<Set<FileName>> {
    const forbidden = new Set<FileName>();
    if (this.#policies.length === 0 && !this.#inner) return forbidden;
    for await (const batch of timeSlice(inBatches(names, JUDGED_AT_ONCE), signal)) {
      const paths = batch.map((name) => this.#toPath(name));
      const hidden = new Set(this.#listHidden(paths));
      for (const [at, name] of batch.entries()) if (hidden.has(paths[at] ?? '')) forbidden.add(name);
    }
    return forbidden;
  }

  #toPath(name: FileName): string {
    return join(this.roots.workspace, decodeName(name));
  }

  #listHidden(paths: readonly string[]): string[] {
    const own = this.#policies.flatMap((policy) => policy.listHidden(paths, this.roots, 'programs'));
    return this.#inner ? [...own, ...this.#inner.#listHidden(paths)] : own;
  }
}
