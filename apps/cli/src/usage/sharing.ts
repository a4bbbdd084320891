// The commands that share a conversation, and that watch one as a guest.
import { type Command, Option } from 'commander';
import type { LazyAction } from './lazy-action.ts';
import { parseConversationId, withDestinationOptions } from './shared-options.ts';

export function sharingCommands(belay: Command, run: LazyAction): void {
  withDestinationOptions(belay.command('share'))
    .description('print a link and a code with which one guest can watch a conversation')
    .argument('<id>', 'the start of its id', parseConversationId)
    .option('--for <span>', 'how long it lasts, such as 30m or 7d: a day by default, and 30 days at most')
    .addOption(new Option('--end', "end the conversation's shares").conflicts(['for', 'json', 'yes']))
    .option('--yes', 'in a terminal, do not ask first')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('../commands/share.ts')).share));
  belay
    .command('watch')
    .description('watch a conversation that someone has shared with you')
    .argument('<link>', 'the link of the share')
    .option('--name <name>', "what the owner sees you as, in place of this machine's name")
    .action(run(async () => (await import('../commands/watch.ts')).watch));
}
