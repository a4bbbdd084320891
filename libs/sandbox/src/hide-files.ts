// Hides belay's own files and the policies' forbidden ones from an outside agent. It keeps the rest of the machine.
import { basename, dirname, relative } from 'node:path';
import type { Home } from '@belay/home';
import { contains, realPath, tryLstat, type WorkspaceRoots } from '@belay/workspace';
import type { Mount } from './backend.ts';
import { findWrapper } from './find-wrapper.ts';
import { findAccess, isFolder, type Layer, listPaths, toLayers } from './layers.ts';
import { onlyForbidding } from './mounts/mount-planner.ts';
import { toPolicyMounts } from './mounts/policy-mounts.ts';
import type { PathRules } from './mounts/profile.ts';
import { Scanner } from './mounts/scan.ts';
import { coverHome, protectPolicies } from './own-files.ts';

/** Credentials are in the home's dot folders, no deeper than `.config/gcloud`. The whole home is too large to search. */
const HOME_DEPTH = 2;

export interface HideRequest {
  readonly roots: WorkspaceRoots;
  readonly rules: PathRules;
  readonly home: Home;
  /** These stay readable, even in BELAY_HOME. */
  readonly attached: readonly string[];
  /** These become read-only. */
  readonly policyFiles: readonly string[];
  /** These stay readable. */
  readonly login: readonly string[];
  /** The program must still be able to start a sandbox of its own. */
  readonly hasSandbox: boolean;
  /** Where to look for bwrap. */
  readonly path: string;
  /** Set if no sandbox may be used. */
  readonly whyNot?: string;
}

interface Hiding {
  readonly wrapper: string[];
  readonly digest: string;
  readonly hidden: string[];
  readonly exposed: { readonly paths: string[]; readonly why: string }[];
  readonly whyHomeIsOpen: string | undefined;
}

export class FileHider {
  readonly #scanners = new Map<string, Scanner>();
  #proven: { readonly key: string; readonly wrapper: string[] } | undefined;

  async plan(request: HideRequest): Promise<Hiding> {
    const { home, roots, rules, whyNot } = request;
    const { mounts, unsearched } = rules.judge ? await this.#search(request) : { mounts: [], unsearched: [] };
    const login = request.login.map(realPath);
    const isLogin = (path: string): boolean => login.some((each) => contains(each, path) || contains(path, each));
    const pathsOf = (access: Mount['access']): string[] =>
      mounts.flatMap((mount) => (mount.access === access ? mount.path : []));
    const wanted = pathsOf('none').filter((path) => !isLogin(path));
    const hidden = wanted.filter((path) => !wanted.includes(dirname(path)));
    const own = whyNot ? [] : coverHome(home, roots, login, request.attached);
    const isHidden = (path: string): boolean => hidden.some((outer) => contains(outer, path));
    // A policy may be a repository's, so nothing in it may open a part of BELAY_HOME.
    const isOpen = (path: string): boolean => findAccess(own, path) === 'write';
    const excepted = pathsOf('write').filter((path) => isHidden(path) && isOpen(path));
    const policyFiles = request.policyFiles.map(realPath).filter((path) => !isHidden(path) && isOpen(path));
    const policies = protectPolicies(home, policyFiles);
    const layers = [...toLayers(hidden, 'none'), ...toLayers(excepted, 'write'), ...own, ...policies];
    // A file that was replaced is no longer covered by the mount on its name.
    const inodes = [...hidden, ...listPaths(policies, 'read')].map((path) => tryLstat(path)?.ino);
    const digest = JSON.stringify([layers, inodes]);
    const outcome =
      layers.length === 0 ? [] : (whyNot ?? (await this.#wrap(request, layers, hidden.length > 0, digest)));
    const failure = typeof outcome === 'string' ? outcome : undefined;
    const exposed = [
      { paths: pathsOf('none').filter(isLogin), why: 'it logs in from there' },
      { paths: pathsOf('read').filter((path) => !isFolder(path)), why: 'git has the same content' },
      { paths: unsearched, why: 'that is too large to search whole' },
      { paths: failure ? hidden : [], why: failure ?? '' },
    ].filter(({ paths }) => paths.length > 0);
    if (typeof outcome !== 'string') return { wrapper: outcome, digest, hidden, exposed, whyHomeIsOpen: undefined };
    // Nor may a policy whose paths cannot be hidden leave BELAY_HOME open.
    const ownDigest = JSON.stringify(own);
    const canTryLess = own.length > 0 && own.length < layers.length;
    const less = canTryLess ? await this.#wrap(request, own, false, ownDigest) : outcome;
    if (typeof less !== 'string')
      return { wrapper: less, digest: ownDigest, hidden: [], exposed, whyHomeIsOpen: undefined };
    // A user who has switched the sandbox off needs no warning.
    return { wrapper: [], digest: '', hidden: [], exposed, whyHomeIsOpen: whyNot ? undefined : less };
  }

  async #search({ roots, rules }: HideRequest): Promise<{ mounts: Mount[]; unsearched: string[] }> {
    const { workspace, belayHome } = roots;
    const home = realPath(roots.userHome);
    const named = [...roots.added, ...rules.named].filter((path) => tryLstat(path) && !contains(workspace, path));
    const mounts = new Map<string, Mount>();
    const unsearched: string[] = [];
    for (const root of new Set([workspace, home, ...named])) {
      const isShallow = root === home && !contains(workspace, home);
      const isSkipped = (folder: string): boolean => {
        const steps = relative(root, folder).split('/');
        const isOutOfReach = isShallow && (steps.length > HOME_DEPTH || !steps[0]?.startsWith('.'));
        return isOutOfReach || [workspace, belayHome].includes(folder) || basename(folder) === '.cache';
      };
      const scanner = this.#scanners.get(root) ?? new Scanner();
      this.#scanners.set(root, scanner);
      const forbidding = onlyForbidding(rules);
      const asFile: PathRules['judge'] = () => forbidding.judge?.([{ path: root, isFolder: false }]) ?? [];
      const findings = await scanner.scan(
        root,
        isFolder(root) ? forbidding : { ...forbidding, judge: asFile },
        isSkipped,
      );
      if (!findings.isComplete) unsearched.push(root);
      for (const mount of toPolicyMounts({ ...findings, isComplete: true }, 'write', roots))
        mounts.set(mount.path, mount);
    }
    return { mounts: [...mounts.values()], unsearched };
  }

  async #wrap(
    request: HideRequest,
    layers: Layer[],
    hasForbidden: boolean,
    digest: string,
  ): Promise<string[] | string> {
    const key = `${request.hasSandbox} ${digest}`;
    if (this.#proven?.key === key) return this.#proven.wrapper;
    const outcome = await findWrapper(request, layers, !hasForbidden);
    if (typeof outcome !== 'string') this.#proven = { key, wrapper: outcome };
    return outcome;
  }
}
