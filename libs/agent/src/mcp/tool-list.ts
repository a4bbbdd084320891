// Reads a server's tools one by one, so that a malformed tool costs only itself.
import type { Tool as McpTool } from '@modelcontextprotocol/client';
import { isObject } from './json-file.ts';

/** Far beyond any real schema, and far short of what would overflow the stack. */
const MAX_DEPTH = 100;

export interface ToolList {
  readonly tools: McpTool[];
  /** Names each tool that cannot be used, and why. */
  readonly leftOut: string[];
}

export function readToolList(listed: readonly unknown[]): ToolList {
  const list: ToolList = { tools: [], leftOut: [] };
  for (const [index, entry] of listed.entries()) {
    const tool = readTool(entry);
    if (typeof tool !== 'string') list.tools.push(tool);
    else list.leftOut.push(`${(isObject(entry) && textOf(entry.name)) || `number ${index + 1}`} (${tool})`);
  }
  return list;
}

function readTool(entry: unknown): McpTool | string {
  if (!isObject(entry) || typeof entry.name !== 'string' || !entry.name) return 'it has no name';
  if (isObject(entry.execution) && entry.execution.taskSupport === 'required')
    return 'it runs only as an MCP task, which belay does not support';
  const schema = entry.inputSchema ?? {};
  if (!isObject(schema) || ![schema.type ?? 'object'].flat().includes('object')) return 'its input is not an object';
  if (isDeeperThan(schema, MAX_DEPTH)) return `its schema is nested over ${MAX_DEPTH} levels deep`;
  const { properties, required, ...rest } = schema;
  // PHP and Lua write an empty object as an empty list.
  const isEmpty = Array.isArray(properties) && properties.length === 0;
  if (!isEmpty && !isObject(properties ?? {})) return 'its "properties" is not an object';
  const inputSchema = {
    ...rest,
    type: 'object',
    properties: isObject(properties) ? properties : {},
    ...(Array.isArray(required) && { required }),
  };
  return {
    name: entry.name,
    title: textOf(entry.title),
    description: textOf(entry.description),
    inputSchema,
  } as McpTool;
}

const isDeeperThan = (value: unknown, levels: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1)));

const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);
