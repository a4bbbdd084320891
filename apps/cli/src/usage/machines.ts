// The commands that make a machine reachable by name.
import { type Command, Option } from 'commander';
import type { Run } from './run.ts';

export function machineCommands(belay: Command, run: Run): void {
  belay
    .command('serve')
    .description('be reachable by name through a relay, and print a pairing code')
    .option('--relay <url>', 'the relay, in place of BELAY_RELAY')
    .addOption(new Option('--detach', 'go on in the background').conflicts('stop'))
    .option('--stop', 'stop being reachable')
    .addOption(new Option('--background').hideHelp())
    .action(run(async () => (await import('../commands/serve.ts')).serve));
  belay
    .command('pair')
    .description('print a fresh pairing code, on a serving machine')
    .action(run(async () => (await import('../commands/serve.ts')).pair));
  const devices = belay
    .command('devices')
    .description('list the devices that are paired with this machine')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('../commands/devices.ts')).devices));
  devices
    .command('revoke <name>')
    .description('cut a device off, at once')
    .action(run(async () => (await import('../commands/devices.ts')).revoke));
  belay
    .command('relay')
    .description('run a relay on this machine')
    .option('--listen <host:port>', 'where to listen', '127.0.0.1:8787')
    .action(run(async () => (await import('../commands/relay.ts')).relay));
}
