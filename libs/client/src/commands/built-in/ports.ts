// /ports: lists the ports that jobs listen on, opens them on this device, or closes them.
import type { Command } from '../command.ts';

export const ports: Command = {
  name: 'ports',
  description: 'list the ports that jobs listen on; "open N" opens one on this device, and "close N" closes it',
  run: async (context, argument) =>
    (await import('../../ports/run-ports-command.ts')).runPortsCommand(context, argument),
};
