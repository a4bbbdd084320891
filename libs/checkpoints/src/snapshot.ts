// Records the workspace as it is now. Only files that changed since the last time are judged and read.
import { accessSync, constants, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '@belay/agent';
import { codeOf, readRecord, replaceFile } from '@belay/home';
import * as z from 'zod/mini';
import { type Bounds, paced } from './bounds.ts';
import { Git, together } from './git.ts';
import { MAX_FILE_MIB, MAX_LISTING_SECONDS, MAX_NEW_MIB, MAX_RECORDING_SECONDS, MIB } from './limits.ts';
import { list } from './listing.ts';
import { type Name, pathOf, statsWithin } from './names.ts';
import { refusals } from './refusals.ts';
import type { Shadow } from './shadow.ts';

/** These are what a umask gives, and git's one bit says enough of them. */
const USUAL_MODES: readonly number[] = [0o644, 0o664, 0o755, 0o775];

/** More new files than this go in one pack, which is several times quicker and smaller than a file for each. */
const MANY = 500;

/** What goes with the shadow's index: the policies that its files passed, and their unusual modes. */
const memory = z.object({ policies: z.string(), modes: z.array(z.tuple([z.string(), z.int()])) });

export interface Site {
  readonly workspace: string;
  readonly shadow: Shadow;
  readonly bounds: Bounds;
  readonly settings: Environment;
  readonly signal: AbortSignal | undefined;
}

export interface Snapshot {
  readonly tree: string;
  /** What was there and is not in the tree, so that its absence from the tree is no reason to delete it. */
  readonly leftOut: readonly Name[];
  readonly modes: readonly (readonly [Name, number])[];
  /** The part of `leftOut` that nobody asked for: files that are too large or cannot be read. */
  readonly missed: readonly Name[];
}

export function snapshot(site: Site): Promise<Snapshot> {
  return within(MAX_RECORDING_SECONDS, site.signal, (signal) => record(site, signal)).catch((error: unknown) => {
    // The index is only a cache, and may be what is wrong.
    if (codeOf(error) === 'git-failed') rmSync(site.shadow.index, { force: true });
    throw error;
  });
}

async function record(site: Site, signal: AbortSignal): Promise<Snapshot> {
  const { workspace, shadow, bounds } = site;
  const git = shadow.git.with({ signal });
  const memoryFile = join(shadow.root, 'files.json');
  const known = readRecord(memoryFile, memory);
  if (known?.policies !== bounds.digest) rmSync(shadow.index, { force: true });

  const theirs = Git.theirs(workspace, site.settings);
  const touched = git.records(['diff-files', '-z', '--name-only']);
  const untouched = together([git.records(['ls-files', '-z']), touched]).then(([held, names]) => {
    const rest = new Set(held);
    for (const name of names) rest.delete(name);
    return rest;
  });
  const [{ files, ignored }] = await together([
    within(MAX_LISTING_SECONDS, signal, (soon) =>
      list({ workspace, bounds, git: theirs.with({ signal: soon }), empty: shadow.root, known: untouched }),
    ),
    untouched,
  ]);
  // The untouched files that the listing has left are now ignored, or beyond the edges.
  const stale = [...(await touched), ...(await untouched)];
  const { fresh, forbidden, missed } = await sift(site, files, signal);

  const modes = new Map(known?.policies === bounds.digest ? known.modes : []);
  for (const name of stale) modes.delete(name);
  for (const [name, mode] of fresh) {
    if (mode === undefined || USUAL_MODES.includes(mode)) modes.delete(name);
    else modes.set(name, mode);
  }
  const remembered = JSON.stringify({ policies: bounds.digest, modes: [...modes] });
  if (remembered !== JSON.stringify(known)) replaceFile(memoryFile, remembered);

  if (stale.length > 0) await git.run(['update-index', '--force-remove', '-z', '--stdin'], stale);
  if (fresh.size > 0) {
    const packing = fresh.size > MANY && (await canPack(git)) ? ['-c', 'core.bigFileThreshold=1'] : [];
    await git.run([...packing, 'update-index', '--add', '--remove', '-z', '--stdin'], fresh.keys());
  }
  const tree = await git.run(['write-tree']);
  return { tree, leftOut: [...ignored, ...forbidden, ...missed], modes: [...modes], missed };
}

/** Before 2.37, git would make a pack of each file. */
async function canPack(git: Git): Promise<boolean> {
  return (await git.run(['version'])).localeCompare('git version 2.37', 'en', { numeric: true }) >= 0;
}

interface Sifted {
  /** With its permissions, unless it is a link. */
  readonly fresh: Map<Name, number | undefined>;
  readonly forbidden: Name[];
  readonly missed: Name[];
}

async function sift({ workspace, bounds }: Site, names: Iterable<Name>, signal: AbortSignal): Promise<Sifted> {
  const sifted: Sifted = { fresh: new Map(), forbidden: [], missed: [] };
  const stat = statsWithin(workspace);
  let bytes = 0;
  for await (const name of paced(names, signal)) {
    try {
      const stats = stat(name);
      if (!stats || stats.isDirectory()) continue;
      if (bounds.forbids(name)) sifted.forbidden.push(name);
      else if (stats.isSymbolicLink()) sifted.fresh.set(name, undefined);
      else if (!stats.isFile() || stats.size > MAX_FILE_MIB * MIB) sifted.missed.push(name);
      else {
        accessSync(pathOf(workspace, name), constants.R_OK);
        sifted.fresh.set(name, stats.mode & 0o777);
        bytes += stats.size;
      }
    } catch {
      sifted.missed.push(name);
    }
    if (bytes > MAX_NEW_MIB * MIB) throw refusals.tooManyBytes();
  }
  return sifted;
}

async function within<Result>(
  seconds: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(refusals.tooSlow(seconds)), seconds * 1000);
  try {
    return await work(signal ? AbortSignal.any([signal, late.signal]) : late.signal);
  } finally {
    clearTimeout(timer);
  }
}
