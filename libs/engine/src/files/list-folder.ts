// Lists one page of a folder: subfolders first, then by name with numbers in order. Memory use is bounded.
import { type Dirent, lstatSync, opendirSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type EngineMessage, type FolderRow, LISTING_ROWS, type Request } from '@belay/wire';
import type { OpenFile, WorkspaceFiles } from './workspace-files.ts';

/** The listing yields to the event loop after this many entries. */
const BATCH = 1_024;
const DIGITS = 12;

type Page = Pick<EngineMessage<'listing'>, 'rows' | 'total' | 'before' | 'next'>;

interface SortEntry {
  readonly key: string;
  /** A folder's name ends in a slash. */
  readonly name: string;
}

export async function listFolder(
  files: WorkspaceFiles,
  { found, stablePath }: OpenFile,
  { after, match }: Request<'folder'>,
): Promise<Page> {
  const hasExclusions = files.mayHaveExclusions(found.path);
  const wanted = match?.toLowerCase() ?? '';
  const floor = after ? sortKey(after) : '';
  let best: SortEntry[] = [];
  let ceiling: string | undefined;
  let total = 0;
  let before = 0;
  const trim = (): void => {
    best = best.sort((a, b) => (a.key < b.key ? -1 : 1)).slice(0, LISTING_ROWS);
    ceiling = best[LISTING_ROWS - 1]?.key;
  };

  for await (const entries of readInBatches(stablePath)) {
    for (const entry of entries) {
      if (wanted && !entry.name.toLowerCase().includes(wanted)) continue;
      if (hasExclusions && !files.contains(join(found.path, entry.name))) continue;
      const folder = entry.isSymbolicLink()
        ? statEntry(files, join(stablePath, entry.name))?.isDirectory()
        : entry.isDirectory();
      const name = folder ? `${entry.name}/` : entry.name;
      const key = sortKey(name);
      total++;
      if (key <= floor) before++;
      else if (ceiling === undefined || key < ceiling) best.push({ key, name });
    }
    if (best.length > 2 * LISTING_ROWS) trim();
  }
  trim();
  const rows = best
    .map(({ name }) => name.replace(/\/$/, ''))
    .map((name) => toRow(name, statEntry(files, join(stablePath, name))));
  return { rows, total, before, next: before + rows.length < total ? best.at(-1)?.name : undefined };
}

async function* readInBatches(folder: string): AsyncGenerator<Dirent[]> {
  const reader = opendirSync(folder, { bufferSize: BATCH });
  try {
    let batch: Dirent[] = [];
    for (let entry = reader.readSync(); entry; entry = reader.readSync()) {
      if (batch.push(entry) < BATCH) continue;
      yield batch;
      batch = [];
      await setImmediate();
    }
    yield batch;
  } finally {
    reader.closeSync();
  }
}

/** Sort keys compare as plain strings, which is many times faster than a collator. */
function sortKey(name: string): string {
  const folder = name.endsWith('/');
  const plain = (folder ? name.slice(0, -1) : name).toLowerCase();
  return `${folder ? 0 : 1}${plain.replace(/\d+/g, (digits) => digits.padStart(DIGITS, '0'))}\0${name}`;
}

/** Follows a symbolic link only if its target is in the workspace. */
function statEntry(files: WorkspaceFiles, path: string): Stats | undefined {
  try {
    const stats = lstatSync(path);
    return stats.isSymbolicLink() && files.contains(path) ? statSync(path) : stats;
  } catch {
    return undefined;
  }
}

function toRow(name: string, stats: Stats | undefined): FolderRow {
  if (stats?.isFile()) return { name, kind: 'file', size: stats.size, modified: Math.floor(stats.mtimeMs) };
  return stats?.isDirectory() ? { name, kind: 'folder', modified: Math.floor(stats.mtimeMs) } : { name, kind: 'other' };
}
