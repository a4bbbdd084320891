// The folder that the benchmark keeps between runs, with installed programs, generated conversations and results.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT: string = join(import.meta.dirname, '..', '..', '..');
export const CACHE: string = join(ROOT, '.cache', 'benchmark');

/** Returns a cache folder's path, which changes whenever `inputs` do. */
export function cacheFolder(name: string, inputs: readonly (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const input of inputs) hash.update(input);
  return join(CACHE, `${name}-${hash.digest('hex').slice(0, 12)}`);
}

/** Calls `make` to fill the folder, unless it exists. The folder appears atomically, so concurrent runs are safe. */
export async function fill(folder: string, make: (draft: string) => unknown): Promise<string> {
  if (existsSync(folder)) return folder;
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(join(CACHE, 'draft-'));
  try {
    await make(draft);
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}
