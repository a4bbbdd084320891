// The commands that run the tests' MCP servers.
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** The Model Context Protocol's reference server, unmodified. */
export const EVERYTHING: readonly string[] = [
  process.execPath,
  createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js'),
];

export const TEST_SERVER: readonly string[] = [process.execPath, join(import.meta.dirname, 'mcp-server.ts')];

/** Takes the path of a JSON file with its `tools`, and optionally `instructions`, and `results` or `errors` by tool. */
export const LOOSE_SERVER: readonly string[] = [process.execPath, join(import.meta.dirname, 'loose-mcp-server.ts')];

export const ASKING_SERVER: readonly string[] = [process.execPath, join(import.meta.dirname, 'asking-server.ts')];
