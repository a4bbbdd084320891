// The shape of a slash command.
import type { Completion, View } from '../view.ts';
import type { Window } from '../window.ts';
import type { Row } from './columns.ts';

export interface CommandContext {
  readonly window: Window;
  readonly view: View;
  /** How much of the transcript is on screen. */
  readonly shownWeight: number;
  /** What the keys of this surface do. */
  readonly keys: readonly Row[];
  /** Shows text to this window alone. */
  say(text: string): void;
  quit(): void;
}

interface Prompter {
  /** Leaves this in the composer, with its completions on offer. Call it before any wait. */
  prompt(start: string): void;
}

export interface Command {
  readonly name: string;
  readonly description: string;
  /** What it throws is shown as a sentence. */
  run(context: CommandContext & Prompter, argument: string): void | Promise<void>;
  complete?(context: CommandContext, argument: string): Promise<readonly Completion[]>;
}
