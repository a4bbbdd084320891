// An MCP client that plays another agent in tests of `belay mcp wrap`, with functions for the policy and receipts.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CallToolResult, Client, type ClientOptions, type Transport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Machine } from '../machine.ts';

export function writePolicy({ belayHome }: Machine, rules: object): void {
  mkdirSync(belayHome, { recursive: true });
  writeFileSync(join(belayHome, 'policy.yaml'), `hushspec: "1.0.0"\nrules: ${JSON.stringify(rules)}\n`);
}

export function wrapServer(machine: Machine, server: readonly string[]): Transport {
  const [command, ...args] = machine.argv(['mcp', 'wrap', '--', ...server]);
  return new StdioClientTransport({ command, args, env: machine.env, cwd: machine.workspace, stderr: 'ignore' });
}

export async function connect(transport: Transport, options?: ClientOptions): Promise<Client> {
  const client = new Client({ name: 'other-agent', version: '1' }, options);
  await client.connect(transport);
  return client;
}

export const textOf = ({ content }: CallToolResult): string =>
  content.map((block) => (block.type === 'text' ? block.text : '')).join('');

/** Formats each receipt as `tool decision outcome`. Throws unless all receipts verify. */
export async function receipts(machine: Machine): Promise<string[]> {
  const { status, stdout, stderr } = await machine.run(['replay', '--json']);
  if (status !== 0) throw new Error(`The receipts do not verify: ${stderr}`);
  return (stdout.match(/.+/g) ?? [])
    .map((line) => JSON.parse(line))
    .flatMap(({ tool, decision, outcome }) => (tool ? `${tool} ${decision} ${outcome}` : []));
}
