// The table of slash commands, which every surface shares, and the way from typed text to one of them.
import { commandRefusals, didYouMean } from '@belay/wire';
import { agentCommands, commandOfAgent } from './agent-commands.ts';
import { attach } from './attach.ts';
import { diff, restore, undo } from './checkpoints.ts';
import { agent, mode, model } from './choices.ts';
import type { Command, CommandContext, Origin } from './command.ts';
import { compact } from './compact.ts';
import { copy } from './copy.ts';
import { editor } from './editor.ts';
import { exportConversation } from './export.ts';
import { files } from './files.ts';
import { fork } from './fork.ts';
import { help } from './help.ts';
import { newConversation } from './new.ts';
import { older } from './older.ts';
import { quit } from './quit.ts';
import { rename } from './rename.ts';
import { resume } from './resume.ts';
import { search } from './search.ts';
import { shell } from './shell.ts';
import { status } from './status.ts';
import { withdrawn } from './withdrawn.ts';

const COMMANDS: readonly Command[] = [
  help(commandsFor),
  ...[newConversation, resume, fork, rename, compact],
  ...[model, agent, mode],
  ...[diff, undo, restore],
  ...[attach, files, copy, editor, withdrawn, exportConversation, search, older],
  ...[status, quit],
];

/** A path such as `/etc/hosts` is no command, so a message can start with one. */
const COMMAND = /^\/([a-z][\w:-]*)(?:\s+(.*))?$/is;
/** Nor is a Markdown image. */
const SHELL = /^!(?!\[[^\]\n]*\]\()/;

export const isCommand = (text: string): boolean => COMMAND.test(text) || SHELL.test(text);

/** Those that this window has now: belay's own, and then its agent's. */
export function commandsFor({ desk, window }: CommandContext): Command[] {
  const own = COMMANDS.filter(({ needs }) => !needs || desk[needs]);
  return [...own, ...agentCommands(window.chat.timeline.status, own)];
}

export interface Parsed {
  readonly name: string;
  readonly command?: Command;
  /** Undefined until a space has been typed. */
  readonly argument?: string;
}

export function parse(text: string, context: CommandContext): Parsed {
  if (SHELL.test(text)) return { name: shell.name, command: shell, argument: text.slice(1) };
  const [, name = '', argument] = COMMAND.exec(text) ?? [];
  const command = commandsFor(context).find((each) => each.name.toLowerCase() === name.toLowerCase());
  return { name, argument, command };
}

/** A command that throws at once leaves what was typed in the composer. */
export async function runCommand(text: string, context: CommandContext, origin: Origin): Promise<void> {
  const { name, argument = '', ...parsed } = parse(text, context);
  const { agent, offers } = context.window.chat.timeline.status;
  // An agent names its commands in its first turn, which may well be one of them.
  const command = parsed.command ?? (agent && !offers?.commands ? commandOfAgent(name) : undefined);
  if (!command) {
    const names = commandsFor(context).map((each) => each.name);
    throw commandRefusals.unknown(name, didYouMean(name, names));
  }
  let next: string | undefined = '';
  const send: Origin['send'] = (instead) => {
    next = undefined;
    return origin.send(instead);
  };
  const prompt = (start: string): void => {
    next = start;
  };
  const running = command.run(
    {
      ...context,
      draft: origin.type ? '' : context.view.draft,
      prompt,
      task: (name, argument) => send({ task: { name, argument } }),
      send: (text) => send({ text }),
    },
    argument.trim(),
  );
  if (next !== undefined) origin.type?.(next);
  await running;
}
