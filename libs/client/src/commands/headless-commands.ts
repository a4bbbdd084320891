// Runs the slash commands that need no screen or composer, for a surface that has neither.
import { commandRefusals, didYouMean, final } from '@belay/wire';
import { EngineQueries } from '../connection/engine-queries.ts';
import { RemoteFiles } from '../remote/remote-files.ts';
import { LazyReview } from '../review/lazy-review.ts';
import type { NewMessage } from '../session/session.ts';
import { formatColumns } from '../text/two-column-list.ts';
import { describeConnection, describeConversation } from '../view/conversation-status.ts';
import { confirmRequests } from '../window/confirm-requests.ts';
import type { Window } from '../window/window.ts';
import type { WindowOptions } from '../window/window-options.ts';
import { isCustomAlias } from './agent-commands.ts';
import type { Command, CommandContext } from './command.ts';
import { commandsFor, isBuiltIn, isCommand, parse } from './command-table.ts';

export interface OfferedCommand {
  readonly name: string;
  readonly description: string;
  /** What may follow the name. */
  readonly hint?: string;
}

interface Outcome {
  /** A message or a task for the surface to send. */
  readonly message?: NewMessage;
  readonly output?: string;
}

/** The built-in commands that work here, with what may follow each. */
const HINTS: ReadonlyMap<string, string | undefined> = new Map([
  ['rename', 'a title'],
  ['compact', 'what to keep'],
  ['model', 'a model'],
  ['thinking', 'a level'],
  ['agent', 'an agent'],
  ['mode', 'a mode'],
  ['grants', 'revoke N'],
  ['jobs', 'N, or stop N'],
  ['add-dir', 'a folder'],
  ['diff', 'last, or a file'],
  ['undo', 'a file'],
  ['restore', 'a checkpoint'],
  ['apply', undefined],
  ['context', 'all'],
  ['mcp', 'NAME, or restart NAME'],
  ['status', undefined],
]);

export class HeadlessCommands {
  readonly #window: Window;
  readonly #queries: EngineQueries;
  readonly #remoteFiles: RemoteFiles;

  /** The window must be open. */
  constructor(window: Window, options: WindowOptions) {
    this.#window = window;
    this.#queries = new EngineQueries(window.session.context);
    this.#remoteFiles = new RemoteFiles(options, () => window.session);
  }

  /** Fetches the user's custom commands again. Never rejects. */
  reload(): Promise<void> {
    return this.#queries.customCommands(this.#window.session.replica.about.conversation).reload();
  }

  list(): OfferedCommand[] {
    return commandsFor(this.#createContext(() => {}))
      .filter(isAvailable)
      .map(({ name, description }) => ({ name, description, hint: isBuiltIn(name) ? HINTS.get(name) : 'arguments' }));
  }

  /** Text that is not a command comes back as the message. Throws a refusal if the command cannot run. */
  async run(text: string): Promise<Outcome> {
    if (!isCommand(text)) return { message: { text } };
    const said: string[] = [];
    const context = this.#createContext((output) => void said.push(output));
    const { agent, offers } = context.session.status;
    if (!parse(text, context).command && !agent) await this.reload();
    const { name, command, argument = '' } = parse(text, context);
    if (isBuiltIn(name) && !HINTS.has(name.toLowerCase()))
      throw final('usage', `/${name} needs one of belay's own windows: /help lists what works here.`);
    if (!command) {
      const { known } = this.#queries.customCommands(context.view.conversation);
      if (agent ? !offers?.commands : isCustomAlias(known, name)) return { message: { text } };
      const names = this.list().map((each) => each.name);
      throw commandRefusals.unknown(name, didYouMean(name, names));
    }
    // With no review screen, the engine prints the diff in the conversation.
    if (command.name === 'diff') return { message: { text, task: { name: 'diff', argument: argument.trim() } } };
    let message: NewMessage | undefined;
    let needsArgument = false;
    const actions = {
      draft: '',
      prompt: (): void => {
        needsArgument = true;
      },
      task: async (name: string, argument: string): Promise<void> => {
        message = { text, task: { name, argument } };
      },
      send: async (text: string): Promise<void> => {
        message = { text };
      },
    };
    await confirmRequests(this.#window, () => command.run(Object.assign(context, actions), argument.trim()));
    if (needsArgument) said.push(await describeArguments(command, context));
    return { message, output: said.filter(Boolean).join('\n') || undefined };
  }

  #createContext(say: (text: string) => void): CommandContext {
    const window = this.#window;
    const { session, engine } = window;
    const connection = describeConnection(engine, session.context.machineName);
    const nothingShown = { epoch: 0, blocks: [], older: false, pending: [], draft: '', tray: [] };
    return {
      session,
      window,
      say,
      queries: this.#queries,
      remoteFiles: this.#remoteFiles,
      review: new LazyReview(session, () => {}),
      files: undefined,
      host: {},
      view: { ...describeConversation(session), connection, ...nothingShown },
      shownChars: 0,
      quit: () => {},
      get moves(): never {
        throw new Error('This surface cannot move a conversation.');
      },
      get ports(): never {
        throw new Error('This surface has no ports.');
      },
      get composer(): never {
        throw new Error('This surface has no composer.');
      },
    };
  }
}

const isAvailable = ({ name }: Command): boolean => HINTS.has(name) || !isBuiltIn(name);

/** Stands in for the menu that a window would open. */
async function describeArguments(command: Command, context: CommandContext): Promise<string> {
  const completions = (await command.complete?.(context, '')) ?? [];
  if (completions.length === 0) return `/${command.name} takes ${HINTS.get(command.name) ?? 'an argument'}.`;
  return formatColumns(completions.map(({ text, description = '' }) => [text, description]));
}
