// Reads the MCP servers configured for a workspace, from the machine's mcp.json and the workspace's .mcp.json.
import { join } from 'node:path';
import { messageOf, Refusal } from '@belay/wire';
import { parseDefinition, type ServerDefinition } from './definition.ts';
import {
  createInputReplacer,
  describeIgnoredKeys,
  describeIgnoredSections,
  describeUnfilledVariables,
  findEssentialKey,
  isDisabled,
  normalizeEntry,
  SECTIONS,
} from './editor-forms.ts';
import { isObject, readJsonFile, sectionOf } from './json-file.ts';
import { mcpRefusals } from './refusals.ts';

export const SERVERS_KEY = 'mcpServers';

export type Scope = 'machine' | 'workspace';

export interface ConfiguredServer {
  readonly name: string;
  readonly scope: Scope;
  readonly definition: ServerDefinition;
}

export interface McpConfig {
  readonly servers: readonly ConfiguredServer[];
  /** An error message for each file or entry that was skipped. */
  readonly problems: readonly string[];
  /** By server name, the keys of its entry that have no effect. */
  readonly ignored: ReadonlyMap<string, string>;
  /** What has no effect in a file, outside the entries of its servers. */
  readonly notes: readonly { readonly path: string; readonly sentence: string }[];
  /** The file that switches off each server that has no other entry. */
  readonly disabled: ReadonlyMap<string, Scope>;
}

/** Checks a new server's name. It becomes part of each tool's name, which providers limit to 64 characters. */
export function checkName(name: string): void {
  if (!/^[\w-]{1,32}$/.test(name)) throw mcpRefusals.badName(name);
}

export function serverListFiles(belayHome: string, workspace: string): Readonly<Record<Scope, string>> {
  return { machine: join(belayHome, 'mcp.json'), workspace: join(workspace, '.mcp.json') };
}

/** The machine's entry wins a name, so that a workspace cannot inherit what was allowed under that name. */
export function readServerList(belayHome: string, workspace: string): McpConfig {
  const files = serverListFiles(belayHome, workspace);
  const servers = new Map<string, ConfiguredServer>();
  const problems: string[] = [];
  const ignored = new Map<string, string>();
  const notes: McpConfig['notes'][number][] = [];
  const disabled = new Map<string, Scope>();
  for (const scope of ['machine', 'workspace'] as const) {
    try {
      const file = readJsonFile(files[scope]);
      const note = (what: string): void => void notes.push({ path: file.path, sentence: `In ${file.path}, ${what}.` });
      const unknown = describeIgnoredSections(file.value);
      if (unknown.length > 0) note(unknown.join('; '));
      const replaceInputs = createInputReplacer(file.value.inputs);
      for (const [name, written] of SECTIONS.flatMap((key) => Object.entries(sectionOf(file, key)))) {
        const entry = isObject(written) ? normalizeEntry(written, replaceInputs) : undefined;
        if (servers.get(name)?.scope === scope) note(`the second entry called ${name} is ignored`);
        if (entry && isDisabled(entry)) disabled.set(name, scope);
        if (servers.has(name) || (entry && isDisabled(entry))) continue;
        const essential = entry && findEssentialKey(entry);
        const definition = essential ? `"${essential}" is not supported` : parseDefinition(entry ?? written, workspace);
        if (typeof definition !== 'string') {
          servers.set(name, { name, scope, definition });
          const keys = [...describeIgnoredKeys(entry ?? {}), ...describeUnfilledVariables(entry ?? {})];
          if (keys.length > 0) ignored.set(name, keys.join('; '));
        } else problems.push(mcpRefusals.badFile(`The server ${name} in ${files[scope]}`, definition).message);
      }
    } catch (error) {
      problems.push((error instanceof Refusal ? error : mcpRefusals.badFile(files[scope], messageOf(error))).message);
    }
  }
  for (const name of servers.keys()) disabled.delete(name);
  return { servers: [...servers.values()], problems, ignored, notes, disabled };
}

/** The top-level keys under which a file has an entry of this name. */
export function findSections(path: string, name: string): string[] {
  const { value } = readJsonFile(path);
  return SECTIONS.filter((key) => isObject(value[key]) && Object.hasOwn(value[key], name));
}
