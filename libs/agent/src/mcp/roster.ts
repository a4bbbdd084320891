// The MCP servers that are named for a workspace: in the machine's mcp.json, and in the workspace's .mcp.json.
import { join } from 'node:path';
import { messageOf } from '@belay/wire';
import { type Definition, definitionOf } from './definition.ts';
import { isObject, readJsonFile, sectionOf } from './json-file.ts';
import { mcpRefusals } from './refusals.ts';

export const SERVERS_KEY = 'mcpServers';

export type Scope = 'machine' | 'workspace';

export interface Named {
  readonly name: string;
  readonly scope: Scope;
  readonly definition: Definition;
}

export interface Roster {
  readonly servers: readonly Named[];
  /** A sentence for each file or entry that had to be left out. */
  readonly problems: readonly string[];
}

/** For a name that belay is to write. It becomes part of each tool's, which providers hold to 64 characters. */
export function checkName(name: string): void {
  if (!/^[\w-]{1,32}$/.test(name)) throw mcpRefusals.badName(name);
}

export function rosterFiles(belayHome: string, workspace: string): Readonly<Record<Scope, string>> {
  return { machine: join(belayHome, 'mcp.json'), workspace: join(workspace, '.mcp.json') };
}

/** A workspace cannot take over a name of the machine's, and with it what has been allowed under that name. */
export function readRoster(belayHome: string, workspace: string): Roster {
  const files = rosterFiles(belayHome, workspace);
  const servers = new Map<string, Named>();
  const problems: string[] = [];
  for (const scope of ['machine', 'workspace'] as const) {
    try {
      for (const [name, entry] of Object.entries(sectionOf(readJsonFile(files[scope]), SERVERS_KEY))) {
        if (servers.has(name) || (isObject(entry) && entry.disabled === true)) continue;
        const definition = definitionOf(entry);
        if (typeof definition !== 'string') servers.set(name, { name, scope, definition });
        else problems.push(mcpRefusals.badFile(`The server ${name} in ${files[scope]}`, definition).message);
      }
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  return { servers: [...servers.values()], problems };
}
