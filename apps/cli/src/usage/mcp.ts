// The commands for MCP servers.
import { final } from '@belay/wire';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { isRemote, runOnAnyMachine } from './any-machine.ts';
import type { LazyAction } from './lazy-action.ts';
import { collect } from './repeated-option.ts';

const SEPARATOR_HINT = "belay's options go first, then `--`, then the server's command.";

function parsePort(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError('Use a port from 0 to 65535.');
  return Number(value);
}

export function mcpCommands(belay: Command, run: LazyAction): void {
  const mcp = belay.command('mcp').description("add MCP servers for the agent, or guard another agent's servers");
  runOnAnyMachine(
    mcp
      .command('add')
      .description('add an MCP server for the agent')
      .usage('[options] <name> <url | -- command...>')
      .argument('<name>')
      .argument('<target...>')
      .showHelpAfterError(SEPARATOR_HINT)
      .option('-e, --env <name=value>', "a variable for a command's environment", collect)
      .option('-H, --header <name: value>', 'a header to send to a URL', collect)
      .option('--workspace', "add it to this folder's .mcp.json instead of the machine's list")
      .hook('preAction', requireSeparator),
    run,
    async () => (await import('../commands/mcp/servers.ts')).add,
  );
  runOnAnyMachine(
    mcp
      .command('list')
      .description('list the servers that the agent has in this folder')
      .option('--json', 'print JSON'),
    run,
    async () => (await import('../commands/mcp/servers.ts')).list,
  );
  runOnAnyMachine(
    mcp
      .command('remove <name>')
      .description('remove an MCP server')
      .option('--workspace', "remove it from this folder's .mcp.json, even if the machine's list has the name too"),
    run,
    async () => (await import('../commands/mcp/servers.ts')).remove,
  );
  runOnAnyMachine(
    mcp
      .command('login <name>')
      .description('log in to an MCP server with OAuth')
      .option('--no-browser', 'only print the address of the login page')
      .option('--client-id <id>', 'a client that you registered with the server')
      .option('--client-secret-env <name>', "the variable on the engine's machine that holds its secret")
      .option('--callback-port <port>', 'the port of http://127.0.0.1:PORT/callback', parsePort)
      .option('--scope <scopes>', 'the scopes to ask for, separated by spaces')
      .addOption(new Option('--device-browser').hideHelp()),
    run,
    async () => (await import('../commands/mcp/login.ts')).login,
    async () => (await import('../commands/mcp/login-remote.ts')).loginRemotely,
  );
  runOnAnyMachine(
    mcp.command('logout <name>').description("revoke and delete an MCP server's login, by the server's name or URL"),
    run,
    async () => (await import('../commands/mcp/login.ts')).logout,
  );
  mcp
    .command('wrap')
    .description('serve a stdio MCP server behind the guard, for any other agent')
    .usage('[options] -- <command...>')
    .argument('<command...>')
    .showHelpAfterError(SEPARATOR_HINT)
    .option('--name <name>', "the server's name, used to register it and to list its tools as NAME__tool in receipts")
    .option('--http [port]', 'serve on loopback HTTP with a token, in place of stdio', parsePort)
    .option(
      '-e, --env <name[=value]>',
      'set a variable for the server, or pass on one of yours, such as a model key',
      collect,
    )
    .addOption(new Option('--register <agent>', "add it to this folder's opencode.json").choices(['opencode']))
    .addOption(new Option('--host <dest>').hideHelp())
    .addOption(new Option('--at <name>').hideHelp())
    .hook('preAction', refuseRemoteWrap)
    .action(run(async () => (await import('../commands/mcp/wrap.ts')).wrap, { runsUnderAgent: true }));
  mcp
    .command('opencode-hooks', { hidden: true })
    .action(run(async () => (await import('../commands/mcp/wrap.ts')).opencodeHooks, { runsUnderAgent: true }));
  mcp
    .command('opencode-change <request>', { hidden: true })
    .action(run(async () => (await import('../commands/mcp/opencode-change.ts')).opencodeChange));
}

/** Many servers have a `--host` of their own. Without `--` it would add the server on that host instead. */
function requireSeparator(add: Command): void {
  const [, [target = '']] = add.processedArgs as [string, string[]];
  const hasSeparator = process.argv.includes('--');
  if (isRemote(add) && !hasSeparator && !/^https?:\/\//i.test(target)) {
    throw final('usage', `It is not clear whether --host or --at is for belay or for the server: ${SEPARATOR_HINT}`);
  }
}

function refuseRemoteWrap(wrap: Command): void {
  if (!isRemote(wrap)) return;
  throw final(
    'usage',
    '`mcp wrap` serves an agent on the machine where it runs, so it takes no --host or --at: run it beside that agent.',
  );
}
