// The definition of one MCP server, in the format of `.mcp.json`.

import type { Environment } from '@belay/home';
import * as z from 'zod';

const StringMap = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).default({});

const StdioDefinition = z.object({ command: z.string().min(1), args: z.array(z.string()).default([]), env: StringMap });
const HttpDefinition = z.object({ type: z.string().optional(), url: z.string().min(1), headers: StringMap });

type StdioDefinition = z.infer<typeof StdioDefinition>;
type HttpDefinition = z.infer<typeof HttpDefinition>;
export type ServerDefinition = StdioDefinition | HttpDefinition;

/** Returns the definition, or a message saying what is wrong with it. */
export function parseDefinition(entry: unknown): ServerDefinition | string {
  const parsed = (Object.hasOwn(Object(entry), 'url') ? HttpDefinition : StdioDefinition).safeParse(entry);
  if (parsed.success) return parsed.data;
  return parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'its entry'}: ${message}`).join('; ');
}

/** Fills in `${NAME}` and `${NAME:-default}`. Throws for a variable that is not set. */
export function expandVariables(definition: ServerDefinition, environment: Environment): ServerDefinition {
  const fill = (text: string): string =>
    text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback: string | undefined) => {
      const value = environment[name] || (fallback ?? environment[name]);
      if (value === undefined) throw new Error(`${name} is not in the environment that tools get`);
      return value;
    });
  return JSON.parse(JSON.stringify(definition), (_, value) => (typeof value === 'string' ? fill(value) : value));
}

/** The server's command line, quoted for a shell, or its URL. */
export function targetOf(definition: ServerDefinition): string {
  return 'url' in definition ? definition.url : [definition.command, ...definition.args].map(quoted).join(' ');
}

/** Everything that approving the server covers. A variable such as NODE_OPTIONS matters as much as the command. */
export function formatDefinition(definition: ServerDefinition): string {
  const target = targetOf(definition);
  return 'url' in definition
    ? [target, ...Object.entries(definition.headers).map(([name, value]) => `${name}: ${value}`)].join('\n')
    : [...Object.entries(definition.env).map(([name, value]) => `${quoted(name)}=${quoted(value)}`), target].join(' ');
}

export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
