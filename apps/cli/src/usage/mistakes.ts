// What belay says of a command line that it cannot take.
import { didYouMean, final, type Refusal } from '@belay/wire';
import type { Command } from 'commander';

const titleOf = (command: Command): string => `${command.parent ? `${titleOf(command.parent)} ` : ''}${command.name()}`;

/** `otherwise` is the next step when no command of `parent` is like the word. */
export function notACommand(parent: Command, word: string, otherwise: string): Refusal {
  const commands = parent.createHelp().visibleCommands(parent);
  const names = commands.map((each) => each.name());
  const name = didYouMean(word, names);
  return final('usage', `"${word}" is not a command: ${name ? `try \`${titleOf(parent)} ${name}\`` : otherwise}.`);
}

/** Points each command's usage errors at its own help. */
export function explainMistakes(command: Command): void {
  const help = `\`${titleOf(command)} --help\``;
  command.showHelpAfterError(`${help} shows how it is used.`);
  if (command.parent && command.commands.length > 0) {
    // One that also acts by itself, as `relay` does, would take a mistyped command for a surplus argument.
    command.allowExcessArguments().hook('preAction', (_, acting) => {
      const [word] = command.args;
      if (acting === command && word !== undefined) throw notACommand(command, word, `${help} lists them`);
    });
  }
  for (const child of command.commands) explainMistakes(child);
}
