// Judges a shell command against the grants, and works out what "always" would add to them.
import { prefixOf } from './prefixes.ts';
import { simpleCommands } from './shell.ts';
import type { Always, Verdict } from './verdict.ts';

const PREFIX = 'prefix:';
const EXACT = 'exact:';

export function judgeCommand(command: string, grants: readonly string[]): Verdict {
  if (grants.includes(EXACT + command)) return { decision: 'allow' };
  const prefixes = simpleCommands(command)?.map(prefixOf);
  if (!prefixes?.length || !prefixes.every((prefix) => prefix !== undefined)) {
    return ask(command, { label: 'this exact command', grants: [EXACT + command] });
  }
  const missing = [...new Set(prefixes)].filter((prefix) => !grants.includes(PREFIX + prefix));
  if (missing.length === 0) return { decision: 'allow' };
  return ask(command, { label: missing.join(', '), grants: missing.map((prefix) => PREFIX + prefix) });
}

function ask(command: string, always: Always): Verdict {
  return { decision: 'ask', title: 'Run this command?', subject: command, always };
}
