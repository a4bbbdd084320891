// The commands that list other machines, and that make this one reachable by name.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { LazyAction } from './lazy-action.ts';

const SERVE_MODES = ['detach', 'stop', 'install', 'uninstall', 'service'];

export function machineCommands(belay: Command, run: LazyAction): void {
  const machines = belay
    .command('machines')
    .description('list the paired machines and ssh hosts that this device knows')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('../commands/machines.ts')).listMachines));
  machines
    .command('add')
    .description('connect to a machine, and remember it')
    .addOption(new Option('--host <dest>', 'a machine that ssh can reach').conflicts('at'))
    .option('--at <name>', 'a machine that runs `belay serve`')
    .option('--relay <url>', "that machine's relay, in place of BELAY_RELAY")
    .action(run(async () => (await import('../commands/machines.ts')).addMachine));
  machines
    .command('rename')
    .description('give a machine a name of your own, for --host, --at and `link send`')
    .argument('<old>', 'its name or address')
    .argument('<new>', 'a name, or its address to remove the name')
    .action(run(async () => (await import('../commands/machines.ts')).renameMachine));
  machines
    .command('forget')
    .description("remove a machine from the list, with its name and this device's pairing")
    .argument('<name>', 'its name or address')
    .action(run(async () => (await import('../commands/machines.ts')).forgetMachine));
  belay
    .command('serve')
    .description('make this machine reachable by name through a relay, and print a pairing code')
    .option('--relay <url>', 'the relay, in place of BELAY_RELAY')
    .addOption(createModeOption('--detach', 'keep serving in the background'))
    .addOption(createModeOption('--stop', 'stop being reachable'))
    .addOption(
      createModeOption('--install', 'keep serving after a reboot too, as a systemd user unit or a launchd agent'),
    )
    .addOption(createModeOption('--uninstall', 'stop and remove that service'))
    .addOption(
      createModeOption(
        '--service',
        'for a service or a container: print no pairing code, and wait for a relay that is down',
      ),
    )
    .addOption(new Option('--background').hideHelp())
    .action(run(async () => (await import('../commands/serve.ts')).serve));
  belay
    .command('pair')
    .description('print a fresh pairing code, on a serving machine')
    .action(run(async () => (await import('../commands/serve.ts')).pair));
  const devices = belay
    .command('devices')
    .description('list the devices that are paired with this machine, and its guests')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('../commands/devices.ts')).devices));
  devices
    .command('revoke <name>')
    .description('unpair a device or end the share of a guest, and disconnect it immediately')
    .action(run(async () => (await import('../commands/devices.ts')).revoke));
  const relay = belay
    .command('relay')
    .description('run a relay on this machine, or deploy one')
    .option('--listen <host:port>', 'where to listen', '127.0.0.1:8787')
    .action(run(async () => (await import('../commands/relay/run.ts')).relay));
  relay
    .command('deploy')
    .description('deploy a relay to your Cloudflare account with wrangler, or upgrade an existing one')
    .option('--name <name>', "the Worker's name: belay-relay, or the one that was deployed last", parseWorkerName)
    .option('--new-token', 'replace its token, which every serving machine then needs')
    .option('--dry-run', 'check the deployment with wrangler, and upload nothing')
    .action(run(async () => (await import('../commands/relay/deploy.ts')).relayDeploy));
  relay
    .command('release <name>')
    .description("free a machine's name whose key is lost, with the operator's token")
    .option('--relay <url>', 'the relay, in place of BELAY_RELAY')
    .action(run(async () => (await import('../commands/relay/release.ts')).relayRelease));
}

function createModeOption(flag: string, description: string): Option {
  return new Option(flag, description).conflicts(SERVE_MODES.filter((other) => `--${other}` !== flag));
}

function parseWorkerName(typed: string): string {
  if (/^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/.test(typed)) return typed;
  throw new InvalidArgumentError('A name is up to 63 lower-case letters, digits and dashes.');
}
