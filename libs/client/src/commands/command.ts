// The shape of a slash command.
import type { Instead } from '../view/composer.ts';
import type { Completion, Desk, View } from '../view.ts';
import type { Window } from '../window.ts';
import type { Row } from './columns.ts';

export interface CommandContext {
  readonly window: Window;
  readonly view: View;
  /** How much of the transcript is on screen. */
  readonly shownWeight: number;
  /** What the keys of this surface do. */
  readonly keys: readonly Row[];
  readonly desk: Desk;
  /** Shows text to this window alone. With none, takes back what it showed. */
  say(text: string): void;
  quit(): void;
}

/** Where a command came from: the composer, or a key or a button, which leaves the draft alone. */
export interface Origin {
  type?(draft: string): void;
  send(instead: Instead): Promise<void>;
}

/** Call any of these before the first wait. */
interface Prompter {
  /** What the composer holds besides the command. */
  readonly draft: string;
  /** Leaves this in the composer, with its completions on offer. */
  prompt(start: string): void;
  /** Sends what was typed as this task, which queues and has a turn of its own. */
  task(name: string, argument: string): Promise<void>;
  /** Sends this as a message, in place of what was typed. */
  send(text: string): Promise<void>;
}

export interface Command {
  readonly name: string;
  readonly description: string;
  /** It is on offer only where the desk has this. */
  readonly needs?: keyof Desk;
  /** What it throws is shown as a sentence. */
  run(context: CommandContext & Prompter, argument: string): void | Promise<void>;
  complete?(context: CommandContext, argument: string): Promise<readonly Completion[]>;
}
