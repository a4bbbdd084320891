// Parses the command line, runs the command, and turns its result or error into an exit status.
import { messageOf, Refusal } from '@belay/wire';
import { Command, CommanderError } from 'commander';
import { BUILD } from './build.ts';
import { remark } from './output.ts';
import { changeCommands } from './usage/changes.ts';
import { conversationCommands } from './usage/conversations.ts';
import { engineCommands } from './usage/engine.ts';
import { addUsageHints } from './usage/errors.ts';
import { addExamples } from './usage/examples.ts';
import { FITTED_HELP } from './usage/fitted-help.ts';
import { guardCommands } from './usage/guard.ts';
import { helpCommands } from './usage/help.ts';
import { createLazyAction, type LazyAction } from './usage/lazy-action.ts';
import { linkCommands } from './usage/link.ts';
import { machineCommands } from './usage/machines.ts';
import { mcpCommands } from './usage/mcp.ts';
import { portCommands } from './usage/ports.ts';
import { sharingCommands } from './usage/sharing.ts';
import { taskCommands } from './usage/tasks.ts';

/** Time for sockets to flush their last messages. After that the process exits, whatever handles are still open. */
const LINGER_MS = 150;

const GROUPS = [
  conversationCommands,
  taskCommands,
  changeCommands,
  sharingCommands,
  machineCommands,
  portCommands,
  linkCommands,
  guardCommands,
  mcpCommands,
  engineCommands,
];

export async function main(args: readonly string[], script: string): Promise<void> {
  process.stdout.once('error', reportLostOutput);
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    if (process.env.BELAY_GUARDED_SHELL) (await import('./guarded-shell.ts')).assertModelMayRun(args);
    await createProgram(createLazyAction(script)).parseAsync(args, { from: 'user' });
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

/** A closed pipe, as with `| head`, is not a failure. Neither is a terminal that has been closed. */
function reportLostOutput({ code }: NodeJS.ErrnoException): void {
  if (code === 'EPIPE' || process.stdout.isTTY) return;
  remark(`The output could not be written (${code}): check the disk that it goes to.`);
  process.once('exit', () => {
    process.exitCode = 1;
  });
}

export function createProgram(run: LazyAction): Command {
  const belay = new Command('belay')
    .description('A coding-agent chat whose conversation lives on the machine that owns the work.')
    .version(BUILD.version, '-v, --version', 'print the version')
    .configureHelp(FITTED_HELP)
    .exitOverride();
  for (const add of GROUPS) add(belay, run);
  helpCommands(belay);
  addExamples(belay);
  addUsageHints(belay);
  return belay;
}
