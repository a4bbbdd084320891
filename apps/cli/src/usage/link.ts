// The commands for notes between machines.
import type { Command } from 'commander';
import type { Run } from './run.ts';

export function linkCommands(_belay: Command, _run: Run): void {}
