// One page of a folder: folders first, then by name, with numbers in order. Any size of folder takes the same memory.
import { type Dirent, lstatSync, opendirSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { type EngineMessage, type FolderRow, LISTING_ROWS, type Request } from '@belay/wire';
import type { Edge, Opened } from './edge.ts';

/** Conversations get a turn after this many entries. */
const BATCH = 1_024;
const DIGITS = 12;

type Page = Pick<EngineMessage<'listing'>, 'rows' | 'total' | 'before' | 'next'>;

interface Named {
  readonly key: string;
  /** A folder's ends in a slash. */
  readonly name: string;
}

export async function pageOf(
  edge: Edge,
  { found, anchor }: Opened,
  { after, match }: Request<'folder'>,
): Promise<Page> {
  const borders = edge.borders(found.path);
  const wanted = match?.toLowerCase() ?? '';
  const floor = after ? keyOf(after) : '';
  let best: Named[] = [];
  let ceiling: string | undefined;
  let total = 0;
  let before = 0;
  const trim = (): void => {
    best = best.sort((a, b) => (a.key < b.key ? -1 : 1)).slice(0, LISTING_ROWS);
    ceiling = best[LISTING_ROWS - 1]?.key;
  };

  for await (const entries of batchesOf(anchor)) {
    for (const entry of entries) {
      if (wanted && !entry.name.toLowerCase().includes(wanted)) continue;
      if (borders && !edge.has(join(found.path, entry.name))) continue;
      const folder = entry.isSymbolicLink()
        ? statOf(edge, join(anchor, entry.name))?.isDirectory()
        : entry.isDirectory();
      const name = folder ? `${entry.name}/` : entry.name;
      const key = keyOf(name);
      total++;
      if (key <= floor) before++;
      else if (ceiling === undefined || key < ceiling) best.push({ key, name });
    }
    if (best.length > 2 * LISTING_ROWS) trim();
  }
  trim();
  const rows = best
    .map(({ name }) => name.replace(/\/$/, ''))
    .map((name) => rowOf(name, statOf(edge, join(anchor, name))));
  return { rows, total, before, next: before + rows.length < total ? best.at(-1)?.name : undefined };
}

async function* batchesOf(folder: string): AsyncGenerator<Dirent[]> {
  const reader = opendirSync(folder, { bufferSize: BATCH });
  try {
    let batch: Dirent[] = [];
    for (let entry = reader.readSync(); entry; entry = reader.readSync()) {
      if (batch.push(entry) < BATCH) continue;
      yield batch;
      batch = [];
      await breathe();
    }
    yield batch;
  } finally {
    reader.closeSync();
  }
}

/** Keys compare as plain strings, which is many times faster than a collator. */
function keyOf(name: string): string {
  const folder = name.endsWith('/');
  const plain = (folder ? name.slice(0, -1) : name).toLowerCase();
  return `${folder ? 0 : 1}${plain.replace(/\d+/g, (digits) => digits.padStart(DIGITS, '0'))}\0${name}`;
}

/** Nothing is told of where a link leads, if that is outside. */
function statOf(edge: Edge, path: string): Stats | undefined {
  try {
    const stats = lstatSync(path);
    return stats.isSymbolicLink() && edge.has(path) ? statSync(path) : stats;
  } catch {
    return undefined;
  }
}

function rowOf(name: string, stats: Stats | undefined): FolderRow {
  if (stats?.isFile()) return { name, kind: 'file', size: stats.size, modified: Math.floor(stats.mtimeMs) };
  return stats?.isDirectory() ? { name, kind: 'folder', modified: Math.floor(stats.mtimeMs) } : { name, kind: 'other' };
}
