// Summarises an uploaded file or folder in a short text that changes when the agent changes it.
import { createHash } from 'node:crypto';
import { lstatSync, statSync } from 'node:fs';
import { MAX_UPLOAD_ENTRIES, walk } from '@belay/workspace';

const FOLDER_PREFIX = 'folder ';

export const isFolderStamp = (stamp = ''): boolean => stamp.startsWith(FOLDER_PREFIX);

export function readStamp(path: string): string {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) return FOLDER_PREFIX + hashEntries(path);
    return stats.isFile() ? `${stats.size} ${stats.mtimeMs}` : 'gone';
  } catch {
    return 'gone';
  }
}

function hashEntries(folder: string): string {
  const lines: string[] = [];
  for (const { name, path } of walk(Buffer.from(folder), () => false)) {
    const { size, mtimeMs, mode } = lstatSync(path);
    // A folder that has grown past the limit has changed, so there is no need to walk the rest.
    if (lines.push(`${size} ${mtimeMs} ${mode} ${name}`) > MAX_UPLOAD_ENTRIES) break;
  }
  return createHash('sha256').update(lines.sort().join('\0')).digest('hex');
}
