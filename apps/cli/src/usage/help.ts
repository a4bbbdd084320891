// The commands for help, the version and shell completion. They do not need a BELAY_HOME.
import { Argument, type Command } from 'commander';
import { BUILD } from '../build.ts';
import { print } from '../output.ts';

export function helpCommands(belay: Command): void {
  belay
    .command('help')
    .description("show a page of the manual or a command's options, or list both")
    .argument('[topic...]')
    .action(async (words: string[]) => (await import('../commands/help.ts')).help(belay, words));
  belay
    .command('version')
    .description('print the version')
    .action(() => print(BUILD.version));
  belay
    .command('completion')
    .description("print a script that makes a shell complete belay's commands")
    .addArgument(new Argument('[shell]', 'by default, the one in SHELL').choices(['bash', 'zsh', 'fish']))
    .action(async (shell: string = process.env.SHELL?.split('/').at(-1) ?? '') => {
      const { SCRIPTS } = await import('../commands/completion.ts');
      process.stdout.write(`${SCRIPTS[shell] ?? SCRIPTS.bash}\n`);
    });
  belay.command('complete [words...]', { hidden: true }).action(async (words: string[]) => {
    const { complete } = await import('../commands/completion.ts');
    for (const line of complete(belay, words)) process.stdout.write(`${line}\n`);
  });
}
