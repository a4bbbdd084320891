// Lists the custom commands, skills and MCP prompts that a user can call, for a window's menu.
import { loadCatalogue } from '@belay/setup';
import type { CustomCommand } from '@belay/wire';
import type { Turn } from '../agent.ts';
import { withInit } from './init-command.ts';
import { findTurnRoots } from './turn-roots.ts';

const MAX_DESCRIPTION_LENGTH = 160;

/** An MCP server's prompt whose name a file has taken gets its scope as a prefix. */
export async function listCustomCommands(turn: Turn, prompts: Promise<CustomCommand[]>): Promise<CustomCommand[]> {
  const [own, served] = await Promise.all([listFromFiles(turn), prompts]);
  const taken = new Set(own.map(({ name }) => name.toLowerCase()));
  return [
    ...own,
    ...served.map((each) => (taken.has(each.name) ? { ...each, name: `${each.scope}:${each.name}` } : each)),
  ];
}

async function listFromFiles(turn: Turn): Promise<CustomCommand[]> {
  return withInit(await loadCatalogue(findTurnRoots(turn)))
    .filter(({ isForUser }) => isForUser)
    .map(({ name, alias, description, hint, scope }) => {
      return { name, alias, hint, scope, description: description.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed() };
    });
}
