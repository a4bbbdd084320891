// Error messages for an invalid command line.
import { didYouMean, final, type Refusal } from '@belay/wire';
import type { Command } from 'commander';

const formatCommandPath = (command: Command): string =>
  `${command.parent ? `${formatCommandPath(command.parent)} ` : ''}${command.name()}`;

/** `otherwise` is the advice to give when no subcommand of `parent` resembles the word. */
export function notACommand(parent: Command, word: string, otherwise: string): Refusal {
  const commands = parent.createHelp().visibleCommands(parent);
  const names = commands.map((each) => each.name());
  const name = didYouMean(word, names);
  return final(
    'usage',
    `"${word}" is not a command: ${name ? `try \`${formatCommandPath(parent)} ${name}\`` : otherwise}.`,
  );
}

/** Makes each command's usage errors refer to its own `--help`. */
export function addUsageHints(command: Command): void {
  const help = `\`${formatCommandPath(command)} --help\``;
  command.showHelpAfterError(`${help} shows how it is used.`);
  if (command.parent && command.commands.length > 0) {
    // A command with both an action and subcommands, like `relay`, would treat a mistyped subcommand as an argument.
    command.allowExcessArguments().hook('preAction', (_, acting) => {
      const [word] = command.args;
      if (acting === command && word !== undefined) throw notACommand(command, word, `${help} lists them`);
    });
  }
  for (const child of command.commands) addUsageHints(child);
}
