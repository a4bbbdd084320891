// The command that forwards a port.
import { MAX_PORT } from '@belay/wire';
import { type Command, InvalidArgumentError } from 'commander';
import type { LazyAction } from './lazy-action.ts';
import { withDestinationOptions } from './shared-options.ts';

export function portCommands(belay: Command, run: LazyAction): void {
  withDestinationOptions(belay.command('forward'))
    .description("open a port of another machine's loopback on this one's")
    .argument('<[local:]port>', 'the port there, and the number to give it here', parsePorts)
    .action(run(async () => (await import('../commands/forward.ts')).forward));
}

function parsePorts(typed: string): { readonly local?: number; readonly port: number } {
  const numbers = /^(\d+:)?\d+$/.test(typed.trim()) ? typed.split(':').map(Number) : [];
  const [port, local] = numbers.toReversed();
  if (port && numbers.every((each) => each >= 1 && each <= MAX_PORT)) return { local, port };
  throw new InvalidArgumentError(`Give PORT or LOCAL:PORT, each from 1 to ${MAX_PORT}.`);
}
