// How to reach one MCP server, as `.mcp.json` writes it.

import type { Environment } from '@belay/home';
import * as z from 'zod';

const Texts = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).default({});

const Program = z.object({ command: z.string().min(1), args: z.array(z.string()).default([]), env: Texts });
const Address = z.object({ type: z.string().optional(), url: z.string().min(1), headers: Texts });

export type Program = z.infer<typeof Program>;
export type Address = z.infer<typeof Address>;
export type Definition = Program | Address;

/** A definition, or what is wrong with it. */
export function definitionOf(entry: unknown): Definition | string {
  const parsed = (Object.hasOwn(Object(entry), 'url') ? Address : Program).safeParse(entry);
  if (parsed.success) return parsed.data;
  return parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'its entry'}: ${message}`).join('; ');
}

/** Fills in `${NAME}` and `${NAME:-default}`. Throws for a variable that is not set. */
export function expand(definition: Definition, environment: Environment): Definition {
  const fill = (text: string): string =>
    text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback: string | undefined) => {
      const value = environment[name] || (fallback ?? environment[name]);
      if (value === undefined) throw new Error(`${name} is not in the environment that tools get`);
      return value;
    });
  return JSON.parse(JSON.stringify(definition), (_, value) => (typeof value === 'string' ? fill(value) : value));
}

/** Its command as a shell would take it, or its address. */
export function targetOf(definition: Definition): string {
  return 'url' in definition ? definition.url : [definition.command, ...definition.args].map(quoted).join(' ');
}

/** All that a yes to it covers. A variable such as NODE_OPTIONS matters as much as the command. */
export function inFull(definition: Definition): string {
  const target = targetOf(definition);
  return 'url' in definition
    ? [target, ...Object.entries(definition.headers).map(([name, value]) => `${name}: ${value}`)].join('\n')
    : [...Object.entries(definition.env).map(([name, value]) => `${quoted(name)}=${quoted(value)}`), target].join(' ');
}

export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
