// The commands that show, apply and remove a conversation's work.
import { type Command, Option } from 'commander';
import type { LazyAction } from './lazy-action.ts';
import { parseConversationId, withDestinationOptions } from './shared-options.ts';

export function changeCommands(belay: Command, run: LazyAction): void {
  withDestinationOptions(belay.command('diff'))
    .description("print a conversation's changes as a patch")
    .argument('<id>', 'the start of its id', parseConversationId)
    .action(run(async () => (await import('../commands/diff.ts')).diff));
  withDestinationOptions(belay.command('apply'))
    .description("merge a conversation's changes into a checkout")
    .argument('<id>', "the start of its conversation's id", parseConversationId)
    .option('--yes', 'do not show the changes and ask first')
    .option('--markers', 'on a conflict, apply the rest and write conflict markers')
    .option('--there', 'with --host or --at, change the main checkout on that machine instead of this one')
    .addOption(new Option('--undo', 'take back what was last applied').conflicts('markers'))
    .action(run(async () => (await import('../commands/apply.ts')).apply));
  withDestinationOptions(belay.command('rm'))
    .description('delete a conversation permanently, and free its disk space')
    .argument('<id>', 'the start of its id', parseConversationId)
    .option('--force', 'stop its turn, and print the messages that were queued')
    .addOption(
      new Option(
        '--worktree <what>',
        'what to do with its worktree and branch, without asking; only discard loses work',
      ).choices(['keep', 'remove', 'discard']),
    )
    .action(run(async () => (await import('../commands/rm.ts')).rm));
}
