// Lists the completions of typed text: a command's name, its argument, or a path on the engine after an `@`.
import { MAX_QUERY_LENGTH, Refusal } from '@belay/wire';
import { sanitizeLine } from '../text/sanitize.ts';
import type { Completion } from '../view/surface-api.ts';
import type { Command, CommandContext } from './command.ts';
import { commandsFor, parse } from './command-table.ts';

/** The `@` must start a word, so that an email address does not match. A path with spaces is quoted. */
const MENTION = /(?<=^|[\s([])@(?:"([^"\n]*)|([^\s"]*))$/;
const COMMAND_NAME = /^\/\S*$/;
const PICKING = /^\/(?:resume|move|rewind|thinking|model|mode|agent) [^\n]*$/i;

/** Whether the menu should open for this text without the user pressing Tab. */
export const opensMenu = (text: string): boolean =>
  COMMAND_NAME.test(text) || PICKING.test(text) || mentionIn(text) !== null;

/** Never rejects. When offline, it resolves with no completions. `outdated` is called if more have come since. */
export async function complete(
  text: string,
  context: CommandContext,
  outdated?: () => void,
): Promise<readonly Completion[]> {
  if (COMMAND_NAME.test(text)) return completeName(text.slice(1).toLowerCase(), context, outdated);
  const { command, argument = '' } = parse(text, context);
  return (command?.complete?.(context, argument) ?? completeMention(text, context)).catch((error: unknown) => {
    if (error instanceof Refusal && error.code === 'no-paths') context.say(error.message);
    return [];
  });
}

async function completeName(typed: string, context: CommandContext, outdated?: () => void): Promise<Completion[]> {
  const custom = context.session.status.agent ? undefined : context.queries.customCommands(context.view.conversation);
  await custom?.refresh(outdated);
  const all = commandsFor(context);
  const starts = ({ name }: Pick<Command, 'name'>): boolean => name.toLowerCase().startsWith(typed);
  // A nested or prefixed command is found by its last part too.
  const inner = all.filter((command) => !starts(command) && command.name.toLowerCase().includes(`:${typed}`));
  const commands = [...all.filter(starts), ...inner].map(({ name, description, takesArgument }): Completion => {
    const label = `/${name}`;
    return takesArgument ? { text: `${label} `, label, description } : { text: label, label, description, next: 'run' };
  });
  const servers = (custom?.known ?? [])
    .filter((each) => each.isStarting && starts(each))
    .map(({ name }): Completion => {
      const label = `/${sanitizeLine(name)}`;
      return { text: label, label, description: 'the server is starting', next: 'offer' };
    });
  return [...commands, ...servers];
}

/** Only the end of the text is searched, since a draft can be long. */
const mentionIn = (text: string): RegExpExecArray | null => MENTION.exec(text.slice(-MAX_QUERY_LENGTH));

async function completeMention(text: string, { queries, view }: CommandContext): Promise<Completion[]> {
  const mention = mentionIn(text);
  if (!mention) return [];
  const query = mention[1] ?? mention[2] ?? '';
  const { paths } = await queries.one({ type: 'paths', conversation: view.conversation, query }, 'paths');
  // In a `!command` the `@` is dropped, because the shell would read it as part of the name.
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
