// The board, and the commands that let a script run a task in the background.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { withChatOptions } from './chat-options.ts';
import type { LazyAction } from './lazy-action.ts';
import { parseConversationId, withDestinationOptions } from './shared-options.ts';

export function taskCommands(belay: Command, run: LazyAction): void {
  const onConversation = (name: string): Command =>
    withDestinationOptions(belay.command(name)).argument('<id>', 'the start of its id', parseConversationId);

  withDestinationOptions(belay.command('board'))
    .description('show every conversation on every machine, and act on them')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('../commands/board.ts')).board));
  withChatOptions(belay.command('start'))
    .description('start a new conversation in the background, and print its id')
    .argument('<text>', 'the message, to which piped stdin is added; - sends stdin alone')
    .action(run(async () => (await import('../commands/chat.ts')).start));
  onConversation('wait')
    .description("wait for a conversation's turn, print the reply, and exit as --once does")
    .option('--events', 'print the turn from its start as JSON Lines, as it goes')
    .action(run(async () => (await import('../commands/tasks.ts')).wait));
  onConversation('answer')
    .description("answer a conversation's open question")
    .argument('<answer...>', "allow or deny; or for each of the model's questions, an option or your own words")
    .option('--reason <text>', 'with deny: tell the model why')
    .option('--question <number>', 'answer only this question: the questionId of `belay board --json`', parseQuestionId)
    .action(run(async () => (await import('../commands/tasks.ts')).answer));
  onConversation('stop')
    .description("stop a conversation's turn")
    .action(run(async () => (await import('../commands/tasks.ts')).stop));
  onConversation('move')
    .description('move a conversation and its work to another machine, where its turn goes on')
    .addOption(new Option('--to-host <dest[:dir]>', 'to a machine that ssh can reach').conflicts(['toAt', 'toHere']))
    .addOption(new Option('--to-at <name[:dir]>', 'to a machine that runs `belay serve`').conflicts('toHere'))
    .option('--to-here', 'to this machine')
    .option('--yes', 'do not ask before ending its jobs')
    .action(run(async () => (await import('../commands/move.ts')).move));
}

function parseQuestionId(typed: string): number {
  if (!/^\d{1,15}$/.test(typed.trim())) throw new InvalidArgumentError("A question's id is a whole number.");
  return Number(typed);
}
