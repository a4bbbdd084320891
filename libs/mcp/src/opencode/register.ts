// Names a wrapped server in a folder's OpenCode settings.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { mcpRefusals, readJsonFile, sectionOf } from '@belay/agent/mcp';
import { setMember } from '../json-edit.ts';
import { isWrapped, type McpEntry } from './entry.ts';

/** Replaces only what an earlier run wrote, and keeps the settings that were added to it. Gives the file's path. */
export function register(folder: string, name: string, entry: McpEntry): string {
  // OpenCode reads both, and this one last.
  const commented = join(folder, 'opencode.jsonc');
  const file = readJsonFile(existsSync(commented) ? commented : join(folder, 'opencode.json'));
  const earlier = sectionOf(file, 'mcp')[name] as McpEntry | undefined;
  if (earlier && !isWrapped(earlier)) throw mcpRefusals.taken(name, file.path);
  setMember(file, 'mcp', name, earlier?.type === entry.type ? { ...earlier, ...entry } : entry);
  return file.path;
}
