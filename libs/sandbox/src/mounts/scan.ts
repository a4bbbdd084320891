// Searches a folder for what needs a mount of its own. A subfolder is listed again only when its time has changed.

import type { Stats } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { isProtectedName, TOOL_FOLDERS, tryList, tryLstat } from '@belay/workspace';
import { CACHE_MARKERS } from '../home/caches.ts';
import type { PathRule, PathRules } from './profile.ts';

/** Counts files and folders. It leaves room for the folders and ignored files of the largest workspace with checkpoints. */
const MAX_ENTRIES = 1_000_000;
export const SCAN_LIMIT: string = `${MAX_ENTRIES.toLocaleString('en')} files and folders`;
const SLICE_MS = 10;
/** A folder that changed this recently could change again without its time showing it. */
const SETTLED_MS = 2_000;

export interface Findings {
  readonly root: string;
  /** What runs by itself or configures an agent, which includes every repository (W1). */
  readonly protectedPaths: string[];
  /** Git folders, and `.git` files that point to one. */
  readonly repositories: string[];
  readonly sockets: string[];
  /** Files with another name that was not found, and so may be outside the workspace. */
  readonly hardLinks: string[];
  readonly toolFolders: string[];
  /** The names of files such as `Cargo.toml`, which show that a tool's cache is wanted. */
  readonly markers: Set<string>;
  /** The paths whose rule differs from their folder's, outermost first. */
  readonly rules: Map<string, PathRule>;
  isComplete: boolean;
}

interface Entry {
  readonly name: string;
  readonly path: string;
  readonly isFolder: boolean;
  readonly isSocket: boolean;
  readonly isProtected: boolean;
  readonly rule: PathRule;
  readonly link?: Pick<Stats, 'ino' | 'nlink'>;
}

interface Listing {
  readonly stamp: string;
  readonly size: number;
  readonly isRepository: boolean;
  /** Only the entries that matter. */
  readonly entries: readonly Entry[];
}

export class Scanner {
  readonly #maxEntries: number;
  #listings = new Map<string, Listing>();

  constructor(maxEntries: number = MAX_ENTRIES) {
    this.#maxEntries = maxEntries;
  }

  /** `isSkipped` names the folders whose contents do not matter. */
  async scan(root: string, rules: PathRules, isSkipped: (folder: string) => boolean): Promise<Findings> {
    const found = emptyFindings(root);
    const links = new Map<number, Entry[]>();
    const listings = new Map<string, Listing>();
    const [rootRule = 'write'] = rules.judge?.([{ path: root, isFolder: true }]) ?? [];
    if (rootRule !== 'write') found.rules.set(root, rootRule);
    const folders = [{ path: root, rule: rootRule, isProtected: false }];
    let [count, sliceEnd] = [0, performance.now() + SLICE_MS];
    for (const folder of folders) {
      if (count > this.#maxEntries) {
        found.isComplete = false;
        break;
      }
      const listing = this.#list(folder.path, folder.rule, rules);
      listings.set(folder.path, listing);
      count += listing.size;
      if (listing.isRepository) {
        found.repositories.push(folder.path);
        if (!folder.isProtected) found.protectedPaths.push(folder.path);
        continue;
      }
      for (const entry of listing.entries) {
        const { name, path, rule, link } = entry;
        if (rule !== folder.rule) found.rules.set(path, rule);
        if (entry.isProtected && !folder.isProtected) found.protectedPaths.push(path);
        if (entry.isSocket) found.sockets.push(path);
        if (CACHE_MARKERS.includes(name)) found.markers.add(name);
        if (link) links.set(link.ino, [...(links.get(link.ino) ?? []), entry]);
        if (name === '.git') found.repositories.push(path);
        else if (entry.isFolder && TOOL_FOLDERS.includes(name)) found.toolFolders.push(path);
        else if (entry.isFolder && !isSkipped(path))
          folders.push({ path, rule, isProtected: folder.isProtected || entry.isProtected });
      }
      if (performance.now() > sliceEnd) sliceEnd = await setImmediate(performance.now() + SLICE_MS);
    }
    for (const names of links.values()) {
      if (names.length < (names[0]?.link?.nlink ?? 0)) found.hardLinks.push(...names.map(({ path }) => path));
    }
    this.#listings = listings;
    return found;
  }

  #list(folder: string, folderRule: PathRule, rules: PathRules): Listing {
    const { ino, ctimeMs = 0 } = tryLstat(folder) ?? {};
    const stamp = `${ino} ${ctimeMs} ${rules.digest}`;
    const known = this.#listings.get(folder);
    if (known?.stamp === stamp) return known;
    const all = tryList(folder).map((entry) => ({
      entry,
      path: `${folder}/${entry.name}`,
      isFolder: entry.isDirectory(),
    }));
    const judged = rules.judge?.(all) ?? [];
    const entries = all.flatMap(({ entry, path, isFolder }, index): Entry | [] => {
      const { name } = entry;
      const stats = entry.isFile() ? tryLstat(path) : undefined;
      const link = stats && stats.nlink > 1 ? { ino: stats.ino, nlink: stats.nlink } : undefined;
      const rule = entry.isSymbolicLink() ? folderRule : (judged[index] ?? folderRule);
      const [isSocket, isProtected] = [entry.isSocket(), isProtectedName(name)];
      const matters =
        isFolder || isSocket || isProtected || link || rule !== folderRule || CACHE_MARKERS.includes(name);
      return matters ? { name, path, isFolder, isSocket, isProtected, rule, link } : [];
    });
    const has = (name: string): boolean => all.some(({ entry }) => entry.name === name);
    const isRepository = has('HEAD') && (has('refs') || has('commondir')) && !has('.git');
    return { stamp: Date.now() - ctimeMs > SETTLED_MS ? stamp : '', size: all.length, isRepository, entries };
  }
}

const emptyFindings = (root: string): Findings => ({
  root,
  protectedPaths: [],
  repositories: [],
  sockets: [],
  hardLinks: [],
  toolFolders: [],
  markers: new Set(),
  rules: new Map(),
  isComplete: true,
});
