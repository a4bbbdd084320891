// What the benchmark keeps between runs: installed programs, seeded conversations and results.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT: string = join(import.meta.dirname, '..', '..', '..');
export const CACHE: string = join(ROOT, '.cache', 'benchmark');

/** The folder for this name and these inputs. */
export function cacheFolder(name: string, inputs: readonly (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const input of inputs) hash.update(input);
  return join(CACHE, `${name}-${hash.digest('hex').slice(0, 12)}`);
}

/** Has `make` fill the folder, unless it is there. It appears whole or not at all, even to runs that race. */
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
