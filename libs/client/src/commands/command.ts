// The interface of a slash command, and what a command can use.
import type { Composer } from '../composer/composer.ts';
import type { EngineQueries } from '../connection/engine-queries.ts';
import type { DeviceFiles } from '../device/device-files.ts';
import type { LazyMoves } from '../follow/lazy-moves.ts';
import type { WindowPorts } from '../ports/window-ports.ts';
import type { RemoteFiles } from '../remote/remote-files.ts';
import type { LazyReview } from '../review/lazy-review.ts';
import type { Session } from '../session/session.ts';
import type { Completion, HostActions } from '../view/surface-api.ts';
import type { View } from '../view/view.ts';
import type { Window } from '../window/window.ts';

export interface CommandContext {
  readonly session: Session;
  readonly composer: Composer;
  readonly queries: EngineQueries;
  readonly review: LazyReview;
  readonly window: Window;
  readonly moves: LazyMoves;
  readonly remoteFiles: RemoteFiles;
  readonly ports: WindowPorts;
  readonly files: DeviceFiles | undefined;
  readonly host: HostActions;
  readonly view: View;
  /** Roughly how many characters of the transcript are on screen. */
  readonly shownChars: number;
  /** Shows a notice in this window only. Empty text clears the notice. */
  say(text: string): void;
  quit(): void;
}

/** These decide what happens to the typed command, so call them before the command's first `await`. */
interface RunContext extends CommandContext {
  /** The draft, if the command came from a key or a button. Empty if the command was itself the draft. */
  readonly draft: string;
  /** Leaves this text in the composer, with its completions listed. */
  prompt(start: string): void;
  /** Sends the typed command as a task, which queues like a message and gets a turn of its own. */
  task(name: string, argument: string): Promise<void>;
  /** Sends this text as a message in place of the typed command. */
  send(text: string): Promise<void>;
}

export interface Command {
  readonly name: string;
  readonly description: string;
  /** Choosing it from the menu leaves it in the composer, for the user to add its argument. */
  readonly takesArgument?: boolean;
  /** The command is offered only on a surface that provides this action. */
  readonly needs?: keyof HostActions;
  /** If it throws or rejects, the error's message is shown as a warning. */
  run(context: RunContext, argument: string): void | Promise<void>;
  complete?(context: CommandContext, argument: string): Promise<readonly Completion[]>;
}
