// The command line. Each command's code loads only when it runs.
import { final, messageOf, Refusal } from '@belay/wire';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { BUILD } from './build.ts';
import { Context } from './context.ts';
import { print, remark } from './output.ts';

/** Time for a goodbye to leave a socket. Nothing else may keep a finished command waiting. */
const LINGER_MS = 150;

/** Takes its arguments and flags as commander parsed them. Resolves with its exit status, or with nothing for 0. */
type Action = (context: Context, ...args: never[]) => Promise<number | undefined>;

export async function main(args: readonly string[], script: string): Promise<void> {
  process.stdout.once('error', reportLostOutput);
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    await commands(script).parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
    } else {
      remark(error instanceof Refusal ? error.message : `belay failed: ${messageOf(error)}`);
      process.exitCode = error instanceof Refusal && error.code === 'usage' ? 2 : 1;
    }
  }
  process.stdout.write('', () => setTimeout(() => process.exit(), LINGER_MS).unref());
}

/** A reader that has had enough, as `head` soon has, is no failure. Nor is a terminal that has been closed. */
function reportLostOutput({ code }: NodeJS.ErrnoException): void {
  if (code === 'EPIPE' || process.stdout.isTTY) return;
  remark(`The output could not be written (${code}): check the disk that it goes to.`);
  process.once('exit', () => {
    process.exitCode = 1;
  });
}

function commands(script: string): Command {
  const run =
    (load: () => Promise<Action>) =>
    async (...args: unknown[]): Promise<void> => {
      const action = await load();
      process.exitCode = await action(new Context(script), ...(args as never[]));
    };
  const belay = new Command('belay')
    .description('A coding-agent chat whose conversation lives on the machine that owns the work.')
    .version(BUILD.version, '-v, --version', 'print the version')
    .showHelpAfterError('`belay --help` lists the commands and their options.')
    .exitOverride();
  const placed = (command: Command): Command =>
    command
      .option('--at <name[:dir]>', 'a machine that runs `belay serve`, and a folder there')
      .option('--relay <url>', "that machine's relay, in place of BELAY_RELAY");

  placed(belay.command('chat', { isDefault: true }))
    .description("open this workspace's latest conversation (the default command)")
    .addOption(new Option('--new', 'start a new conversation').conflicts('conversation'))
    .option('--conversation <id>', 'open this one; the start of its id will do', conversationId)
    .option('--model <provider/id>', 'the model for this conversation from now on', modelName)
    .option('--once <text>', 'send one message, print the reply and exit; - reads it from stdin')
    .option('--yes', 'with --once: answer its questions with allow')
    .option('--json', 'with --once: print the outcome as JSON')
    .allowExcessArguments()
    .hook('preAction', refuseStrayWord)
    .action(run(async () => (await import('./commands/chat.ts')).chat));
  placed(belay.command('resume'))
    .description('pick a conversation to open')
    .action(run(async () => (await import('./commands/chat.ts')).resume));
  placed(belay.command('ls'))
    .description('list conversations, newest first')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('./commands/ls.ts')).ls));
  placed(belay.command('export'))
    .description('print a whole conversation as Markdown')
    .argument('[id]', "the start of its id; by default the workspace's latest", conversationId)
    .option('--json', 'print JSON, with every entry')
    .action(run(async () => (await import('./commands/export.ts')).exportConversation));

  belay
    .command('serve')
    .description('be reachable by name through a relay, and print a pairing code')
    .option('--relay <url>', 'the relay, in place of BELAY_RELAY')
    .addOption(new Option('--detach', 'go on in the background').conflicts('stop'))
    .option('--stop', 'stop being reachable')
    .addOption(new Option('--background').hideHelp())
    .action(run(async () => (await import('./commands/serve.ts')).serve));
  belay
    .command('pair')
    .description('print a fresh pairing code, on a serving machine')
    .action(run(async () => (await import('./commands/serve.ts')).pair));
  const devices = belay
    .command('devices')
    .description('list the devices that are paired with this machine')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('./commands/devices.ts')).devices));
  devices
    .command('revoke <name>')
    .description('cut a device off, at once')
    .action(run(async () => (await import('./commands/devices.ts')).revoke));
  belay
    .command('relay')
    .description('run a relay on this machine')
    .option('--listen <host:port>', 'where to listen', '127.0.0.1:8787')
    .action(run(async () => (await import('./commands/relay.ts')).relay));

  belay
    .command('status')
    .description('show the engine, the relay, what is running or waiting, and what is unsent')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('./commands/status.ts')).status));
  const engine = belay.command('engine').description("look at or stop this machine's engine");
  engine
    .command('status')
    .description('say whether it is running')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('./commands/engine.ts')).engineStatus));
  engine
    .command('stop')
    .description('stop it, and the turns that it is running')
    .action(run(async () => (await import('./commands/engine.ts')).engineStop));
  engine
    .command('run', { hidden: true })
    .option('--demo')
    .action(run(async () => (await import('./commands/engine-run.ts')).engineRun));
  belay
    .command('demo')
    .description('try belay with nothing to set up: a relay, an engine and a paired window')
    .action(run(async () => (await import('./commands/demo.ts')).demo));
  belay
    .command('version')
    .description('print the version')
    .action(() => print(BUILD.version));
  return belay;
}

/** `chat` is the default command, so a mistyped command and a message without `--once` both end up as its words. */
function refuseStrayWord({ args: [word] }: Command): void {
  if (word === undefined) return;
  throw final('usage', `"${word}" is not a command: \`belay help\` lists them, and --once "TEXT" sends a message.`);
}

function conversationId(typed: string): string {
  const id = typed.trim().toLowerCase();
  if (!/^[0-9a-z]{1,32}$/.test(id))
    throw new InvalidArgumentError('An id is letters and digits: `belay ls` lists them.');
  return id;
}

function modelName(typed: string): string {
  const name = typed.trim();
  if (!/^.{1,256}$/.test(name)) throw new InvalidArgumentError('A model is named like ollama/qwen3.');
  return name;
}
