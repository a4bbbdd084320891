// The commands for the policy and its receipts.
import type { Command } from 'commander';
import type { Run } from './run.ts';

export function guardCommands(_belay: Command, _run: Run): void {}
