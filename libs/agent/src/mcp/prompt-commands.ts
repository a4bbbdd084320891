// Offers MCP servers' prompts as slash commands, such as `/tracker:triage 12`.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { splitWords } from '@belay/setup';
import { type ArgumentCompletion, type CustomCommand, messageOf } from '@belay/wire';
import type { ContentBlock, Prompt } from '@modelcontextprotocol/client';
import type { Turn } from '../agent.ts';
import type { PromptExpansion } from '../setup/custom-commands.ts';
import { assignWords, formatHint, parseArguments } from './prompt-arguments.ts';
import { blockText } from './result.ts';
import type { McpServer } from './server.ts';
import { unlessAborted } from './wrap-tool.ts';

const SCOPE = 'mcp';
const MAX_DESCRIPTION_LENGTH = 160;
const MAX_HINT_LENGTH = 160;
const MAX_PROMPT_LENGTH = 128 * 1024;
const MAX_COMPLETIONS = 40;
const MAX_COMPLETION_LENGTH = 300;
/** A word, whose last quote may still be open. */
const WORD = /(?:"[^"]*"?|[^\s"])+/g;

const toWord = (name: string): string => name.replace(/[^\w-]/g, '-');

/** A command's name has to start with a letter. */
const prefixOf = (server: string): string => `${/^[a-z]/i.test(server) ? '' : `${SCOPE}:`}${toWord(server)}:`;

/** By command name. Prompts whose names differ only in case or punctuation are numbered. */
export function namePrompts({ config, prompts }: McpServer): Map<string, Prompt> {
  const named = new Map<string, Prompt>();
  for (const prompt of prompts) {
    const name = (prefixOf(config.name) + toWord(prompt.name)).toLowerCase();
    named.set(named.has(name) ? `${name}-${named.size + 1}` : name, prompt);
  }
  return named;
}

/** A server that is not ready is listed by its prefix alone, so that a window sends whatever starts with that. */
export function listPromptCommands(name: string, server: McpServer | undefined): CustomCommand[] {
  if (!server?.connection)
    return [{ name: prefixOf(name), description: '', scope: SCOPE, isStarting: (server?.waitedMs ?? 0) > 0 }];
  return [...namePrompts(server)].map(([command, prompt]) => ({
    name: command,
    description: (prompt.description ?? prompt.title ?? '').slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed(),
    hint: formatHint(prompt)?.slice(0, MAX_HINT_LENGTH).toWellFormed(),
    scope: SCOPE,
  }));
}

const spellings = (typed: string): string[] => [typed.toLowerCase(), typed.toLowerCase().replace(`${SCOPE}:`, '')];

function findPrompt(servers: readonly McpServer[], typed: string): [McpServer, Prompt] | undefined {
  for (const server of servers) {
    const named = namePrompts(server);
    const [prompt] = spellings(typed).flatMap((name) => named.get(name) ?? []);
    if (prompt) return [server, prompt];
  }
  return undefined;
}

/** Resolves with undefined if the name has no configured server's prefix. */
export async function expandPrompt(
  turn: Turn,
  configured: readonly string[],
  servers: readonly McpServer[],
  typed: string,
  argument: string,
): Promise<PromptExpansion | undefined> {
  const [server, prompt] = findPrompt(servers, typed) ?? [];
  if (!server || !prompt) {
    const owner = configured.find((name) => spellings(typed).some((it) => it.startsWith(prefixOf(name).toLowerCase())));
    if (!owner) return undefined;
    const isReady = servers.some(({ config, connection }) => config.name === owner && connection);
    return {
      error: `The MCP server ${owner} ${isReady ? `has no prompt /${typed}` : 'is not ready'}: see /mcp ${owner}.`,
    };
  }
  const values = parseArguments(prompt, argument);
  if (typeof values === 'string') return { error: `/${typed} ${values}.` };
  try {
    const connection = await unlessAborted(
      server.connect(() => {}),
      turn.signal,
    );
    const { messages } = await connection.getPrompt(prompt.name, values, { turn });
    const hasRoles = messages.some(({ role }) => role !== 'user');
    const parts: string[] = [];
    for (const [index, { role, content }] of messages.entries()) {
      const text = await toText(content, turn, index);
      parts.push(hasRoles ? `<${role}>\n${text}\n</${role}>` : text);
    }
    const text = parts.join('\n\n');
    if (text.trim() === '') throw new Error('it is empty');
    if (text.length > MAX_PROMPT_LENGTH) throw new Error(`it has over ${MAX_PROMPT_LENGTH} characters`);
    return { text };
  } catch (error) {
    return {
      error: `The MCP server ${server.config.name} did not give /${typed} (${messageOf(error).slice(0, 300)}).`,
    };
  }
}

/** Binary content is saved in the conversation's folder, where the model can read it. */
async function toText(content: ContentBlock, turn: Turn, index: number): Promise<string> {
  const text = await blockText(content, async (base64, name) => {
    const path = join(turn.folder, `prompt-${turn.id}-${index}`);
    mkdirSync(turn.folder, { recursive: true, mode: 0o700 });
    writeFileSync(path, Buffer.from(base64, 'base64'), { mode: 0o600 });
    return `[${name} is saved as ${path}: read it to see it.]`;
  });
  return content.type === 'resource' ? `[${content.resource.uri}]\n${text}` : text;
}

/** The server's suggestions for the value that is being typed, or else the names that have no value yet. */
export async function completePrompt(
  servers: readonly McpServer[],
  typed: string,
  argument: string,
): Promise<ArgumentCompletion[]> {
  const [server, prompt] = findPrompt(servers, typed) ?? [];
  if (!server || !prompt) return [];
  const last = [...argument.matchAll(WORD)].find(({ 0: word, index }) => index + word.length === argument.length);
  const before = argument.slice(0, last?.index);
  const word = last?.[0].replaceAll('"', '') ?? '';
  const { values } = assignWords(prompt, splitWords(before));
  const open = (prompt.arguments ?? []).filter(({ name }) => !values.has(name));
  const named = open.find(({ name }) => word.startsWith(`${name}=`));
  const target = named ?? open[0];
  if (!target) return [];
  const prefix = named ? `${named.name}=` : '';
  const partial = { name: target.name, value: word.slice(prefix.length) };
  const found = (await server.connection?.complete(prompt.name, partial, Object.fromEntries(values))) ?? [];
  const suggestions = found.map((value) => ({ word: `${prefix}${quote(value)} `, label: value, about: target.name }));
  const names = open
    .filter(({ name }) => name.startsWith(word))
    .map(({ name, description }) => ({ word: `${name}=`, label: `${name}=`, about: description }));
  return (suggestions.length > 0 ? suggestions : names)
    .filter(({ word }) => word.length <= MAX_COMPLETION_LENGTH)
    .slice(0, MAX_COMPLETIONS)
    .map(({ word, label, about }) => {
      return { at: before.length, word, label, description: about?.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed() };
    });
}

function quote(value: string): string {
  if (/^[^\s"']+$/.test(value)) return value;
  return value.includes('"') ? `'${value}'` : `"${value}"`;
}
