// The commands for MCP servers.
import type { Command } from 'commander';
import type { Run } from './run.ts';

export function mcpCommands(_belay: Command, _run: Run): void {}
