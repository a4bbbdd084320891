// What typed text could become: a command's name, its argument, or a path on the engine after an `@`.
import { MAX_QUERY_LENGTH, Refusal } from '@belay/wire';
import type { Completion } from '../view.ts';
import type { CommandContext } from './command.ts';
import { commandsFor, parse } from './commands.ts';

/** At the start of a word, so that an address is none. A path with spaces is quoted. */
const MENTION = /(?<=^|[\s([])@(?:"([^"\n]*)|([^\s"]*))$/;
const COMMAND_NAME = /^\/\S*$/;
const PICKING = /^\/(?:resume|model|mode|agent) [^\n]*$/i;

/** Whether completions of this text should show unasked. */
export const invitesCompletion = (text: string): boolean =>
  COMMAND_NAME.test(text) || PICKING.test(text) || mentionIn(text) !== null;

/** Never rejects: with no link there is just nothing on offer. */
export async function complete(text: string, context: CommandContext): Promise<readonly Completion[]> {
  if (COMMAND_NAME.test(text)) {
    return commandsFor(context)
      .filter(({ name }) => `/${name}`.toLowerCase().startsWith(text.toLowerCase()))
      .map(({ name, description }) => ({ text: `/${name}`, label: `/${name}`, description, next: 'run' }));
  }
  const { command, argument = '' } = parse(text, context);
  return (command?.complete?.(context, argument) ?? completeMention(text, context)).catch((error: unknown) => {
    if (error instanceof Refusal && error.code === 'no-paths') context.say(error.message);
    return [];
  });
}

/** Only the end is looked at, since a draft can be long. */
const mentionIn = (text: string): RegExpExecArray | null => MENTION.exec(text.slice(-MAX_QUERY_LENGTH));

async function completeMention(text: string, { window, view }: CommandContext): Promise<Completion[]> {
  const mention = mentionIn(text);
  if (!mention) return [];
  const query = mention[1] ?? mention[2] ?? '';
  const { paths } = await window.inquiries.one({ type: 'paths', conversation: view.conversation, query }, 'paths');
  // A shell would take the `@` for part of the name.
  const shell = text.startsWith('!');
  const before = text.slice(0, -mention[0].length);
  return paths.map((path): Completion => {
    const quote = /\s/.test(path) ? '"' : '';
    if (path.endsWith('/')) return { text: `${before}@${quote}${path}`, label: path, next: 'offer' };
    return { text: `${before}${shell ? forShell(path) : `@${quote}${path}${quote}`} `, label: path };
  });
}

function forShell(path: string): string {
  const safe = path.startsWith('-') ? `./${path}` : path;
  return /^[\w./+-]+$/.test(safe) ? safe : `'${safe.replaceAll("'", "'\\''")}'`;
}
