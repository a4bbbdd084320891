// The table of slash commands, which every surface shares, and the code that parses and runs them.

import { commandRefusals, didYouMean } from '@belay/wire';
import type { SendOptions } from '../composer/composer.ts';
import { agentCommand, agentCommands, customCommands, isCustomAlias } from './agent-commands.ts';
import { addDir } from './built-in/add-dir.ts';
import { apply } from './built-in/apply.ts';
import { attach } from './built-in/attach.ts';
import { board } from './built-in/board.ts';
import { compact } from './built-in/compact.ts';
import { showContext } from './built-in/context.ts';
import { copy } from './built-in/copy.ts';
import { diff, restore, undo } from './built-in/diff-undo-restore.ts';
import { editor } from './built-in/editor.ts';
import { exportConversation } from './built-in/export.ts';
import { files } from './built-in/files.ts';
import { fork } from './built-in/fork.ts';
import { grants } from './built-in/grants.ts';
import { help } from './built-in/help.ts';
import { jobs } from './built-in/jobs.ts';
import { mcp } from './built-in/mcp.ts';
import { agent, mode, model, thinking } from './built-in/model-mode-agent.ts';
import { move } from './built-in/move.ts';
import { clear, newConversation } from './built-in/new.ts';
import { older } from './built-in/older.ts';
import { ports } from './built-in/ports.ts';
import { exit, quit } from './built-in/quit.ts';
import { rename } from './built-in/rename.ts';
import { resume } from './built-in/resume.ts';
import { rewind } from './built-in/rewind.ts';
import { search } from './built-in/search.ts';
import { share } from './built-in/share.ts';
import { shell } from './built-in/shell.ts';
import { status } from './built-in/status.ts';
import { parent, subAgents } from './built-in/sub-agents.ts';
import { withdrawn } from './built-in/withdrawn.ts';
import type { Command, CommandContext } from './command.ts';

const COMMANDS: readonly Command[] = [
  help(commandsFor),
  ...[newConversation, clear, resume, board, fork, move, rewind, rename, compact],
  ...[model, thinking, agent, mode, grants, jobs, ports, addDir],
  ...[subAgents, parent],
  ...[diff, undo, restore, apply],
  ...[attach, files, copy, editor, withdrawn, exportConversation, share, search, older],
  ...[showContext(isBuiltIn), mcp, status, quit, exit],
];

/** A path such as `/etc/hosts` does not match, so a message can start with one. */
const COMMAND = /^\/([a-z][\w:-]*)(?:\s+(.*))?$/is;
/** A Markdown image, `![alt](url)`, does not match. */
const SHELL = /^!(?!\[[^\]\n]*\]\()/;

export const isCommand = (text: string): boolean => COMMAND.test(text) || SHELL.test(text);

/** The engine expands a custom command or a skill, so those can be sent from anywhere. */
export const needsWindow = (text: string): boolean => SHELL.test(text) || isBuiltIn(COMMAND.exec(text)?.[1] ?? '');

export function isBuiltIn(name: string): boolean {
  return COMMANDS.some((command) => command.name === name.toLowerCase());
}

/** The commands available in this window: belay's own, followed by the outside agent's or the user's. */
export function commandsFor({ host, session, queries, view }: CommandContext): Command[] {
  if (session.context.isGuest) return [older, quit];
  const own = COMMANDS.filter(({ needs }) => !needs || host[needs]);
  if (session.status.agent) return [...own, ...agentCommands(session.status, own)];
  return [...own, ...customCommands(queries.customCommands(view.conversation).known, isBuiltIn)];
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

/**
 * `origin` says whether the command was typed into the composer, or came from a key or a button, which leaves the draft
 * alone. If a typed command throws synchronously, its text stays in the composer.
 */
export async function runCommand(
  text: string,
  context: CommandContext,
  origin: 'composer' | 'shortcut',
): Promise<void> {
  const { session, composer, view } = context;
  const { name, argument = '', ...parsed } = parse(text, context);
  const { agent, offers } = session.status;
  // An agent lists its commands only during its first turn, so until then any unknown command is sent to it.
  let command = parsed.command ?? (agent && !offers?.commands ? agentCommand(name) : undefined);
  if (!command && !agent) {
    const custom = context.queries.customCommands(view.conversation);
    await custom.reload();
    // The user has typed on, or a second Enter has already sent it.
    if (origin === 'composer' && composer.text !== text) return;
    command = parse(text, context).command ?? (isCustomAlias(custom.known, name) ? agentCommand(name) : undefined);
  }
  if (!command) {
    const names = commandsFor(context).map((each) => each.name);
    throw commandRefusals.unknown(name, didYouMean(name, names));
  }
  const typed = origin === 'composer';
  // Undefined if the command has sent the draft, which empties the composer by itself.
  let nextDraft: string | undefined = '';
  const send = async (message: SendOptions): Promise<void> => {
    nextDraft = undefined;
    await (typed ? composer.send(message) : session.send({ text, ...message }));
  };
  const running = command.run(
    {
      ...context,
      draft: typed ? '' : view.draft,
      prompt: (start) => {
        nextDraft = start;
      },
      task: (name, argument) => send({ task: { name, argument } }),
      send: (text) => send({ text }),
    },
    argument.trim(),
  );
  if (typed && nextDraft !== undefined) composer.type(nextDraft);
  await running;
}
