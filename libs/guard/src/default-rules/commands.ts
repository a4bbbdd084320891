// The default rule for shell commands: checks a command against the grants, and works out what "always" would grant.
import { resolve } from 'node:path';
import { isInGitFolder, realPath } from '@belay/workspace';
import { findGrantablePrefix } from './command-prefixes.ts';
import type { AlwaysOffer, DefaultVerdict } from './default-verdict.ts';
import { splitSimpleCommands, type Words } from './simple-commands.ts';

const PREFIX_GRANT = 'prefix:';
const EXACT_GRANT = 'exact:';
/** Each `cd` may succeed or fail, which doubles the number of folders that a command could run in. */
const MAX_FOLDERS = 256;

export function checkCommand(command: string, grants: readonly string[], workspace = '/'): DefaultVerdict {
  if (grants.includes(EXACT_GRANT + command)) return { decision: 'allow' };
  const commands = splitSimpleCommands(command);
  const prefixes =
    commands && !mayRunGitInBareRepository(commands, workspace) ? commands.map(findGrantablePrefix) : undefined;
  if (!prefixes?.length || !prefixes.every((prefix) => prefix !== undefined)) {
    return ask(command, { label: 'this exact command', grants: [EXACT_GRANT + command] });
  }
  const missing = [...new Set(prefixes)].filter((prefix) => !grants.includes(PREFIX_GRANT + prefix));
  if (missing.length === 0) return { decision: 'allow' };
  return ask(command, { label: missing.join(', '), grants: missing.map((prefix) => PREFIX_GRANT + prefix) });
}

/** A clone or an archive can contain a bare repository, and even `git status` runs programs that its config names. */
function mayRunGitInBareRepository(commands: readonly Words[], workspace: string): boolean {
  if (!commands.some(([name]) => name === 'git')) return false;
  const folders = new Set([workspace]);
  for (const [name, folder, ...rest] of commands) {
    if (name !== 'cd') continue;
    if (folder === undefined || /^[-~]/.test(folder) || rest.length > 0 || folders.size > MAX_FOLDERS) return true;
    for (const from of [...folders]) folders.add(resolve(from, folder));
  }
  folders.delete(workspace);
  return [...folders].some((folder) => isInGitFolder(realPath(folder)));
}

function ask(command: string, always: AlwaysOffer): DefaultVerdict {
  return { decision: 'ask', title: 'Run this command?', subject: command, always };
}
