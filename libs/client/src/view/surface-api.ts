// Everything that the terminal or the page can do with a window, and what they provide in return.
import type { Greeting } from '../connection/engine-connection.ts';
import type { Match } from '../search/match.ts';
import type { Advice } from '../text/describe-error.ts';
import type { ColumnRow } from '../text/two-column-list.ts';
import type { Choice, Clip, Values, View } from './view.ts';

/** Maps a path, as it was written in the conversation, to the URL that opens it. */
export type PathUrls = ReadonlyMap<string, string>;

/** A window as the terminal or the page sees it. No method throws: a failure is shown as `view.notice`. */
export interface Surface {
  /** Immutable. Each change makes a new view, in which the unchanged parts keep their identity. */
  readonly view: View;
  /** Calls the listener after the view has changed. Returns a function that unsubscribes. */
  subscribe(listener: () => void): () => void;
  /** Sets the draft. Ignored while another window has the keyboard, unless `watching.keepsKeys` is set. */
  type(text: string): void;
  /**
   * Handles Enter. If another window has the keyboard, this only takes the keyboard. Otherwise it runs the draft as a
   * slash command or a `!command`, or sends it. With an empty draft it resumes a held queue. `steer` sends the message
   * into the running turn.
   */
  enter(options?: { readonly steer?: boolean }): void;
  /** Runs a slash command without touching the draft, for a key or a button. */
  run(command: string): void;
  /** Lists the completions of the draft up to the cursor. `CompletionMenu` decides when to call this. */
  complete(text: string, outdated?: () => void): Promise<readonly Completion[]>;
  /** If the pasted text is only file paths, as when files are dropped, attaches the files and returns true. */
  attachIfPaths(pasted: string): boolean;
  /** Attaches the image on the clipboard. */
  pasteImage(): void;
  detach(file: string): void;
  answer(question: number, choice: Choice, values?: Values): void;
  /**
   * Handles Escape: dismisses a warning or a command's output, or else cancels an edit, or else stops the turn. With
   * none of those and no draft, a second press types `/rewind `, whose completions the surface should then list.
   */
  escape(): void;
  stop(): void;
  /**
   * Opens a pending message in the composer, which must be empty, and keeps the message from starting meanwhile.
   * Sending the edit replaces the message, and sending it empty withdraws the message.
   */
  edit(message: string): void;
  /** Removes a pending message. `/withdrawn` brings its text back. */
  withdraw(message: string): void;
  /** Fetches the full text of a clip. Resolves with the preview if the full text is unavailable. */
  expand(clip: Clip): Promise<string>;
  /**
   * Returns URLs for the paths that exist on the engine, and for the links to its ports that are open here. It resolves
   * within seconds even on a bad connection.
   */
  resolvePaths(paths: readonly string[]): Promise<PathUrls>;
  /** Call when the user presses a key or focuses the window. A lost connection is then redialled at once. */
  noteActivity(): void;
}

/**
 * What the terminal or the browser provides to slash commands. A command is hidden if an action that it needs is
 * absent. Each action rejects with a message for the user.
 */
export interface HostActions {
  /** The surface's keys and what they do, for `/help`. */
  readonly keys?: readonly ColumnRow[];
  readonly advice?: Advice;
  /** Replaces the loading of earlier blocks by `/older`, on a surface that scrolls by itself. */
  scrollToTop?(): void;
  /** Resolves when the user leaves the board. */
  showBoard?(): Promise<void>;
  /** Replaces the notice in which `/search` lists its matches, on a surface where they can be tapped. */
  listMatches?(query: string, skip: number): void;
  /** Shows a match at its place. `label` gives its number, author and age. */
  showMatch?(match: Match, label: string): void | Promise<void>;
  /** Empties the screen, on a surface where an earlier conversation would stay in view. */
  clearScreen?(): void;
  copy?(text: string): Promise<void>;
  /** `name` is a file name, or a path that the user typed. Resolves with a description of where the file went. */
  save?(name: string, pieces: AsyncIterable<string>): Promise<string>;
  /** Opens the text in the user's own editor, and resolves with the edited text. */
  edit?(text: string): Promise<string>;
  /** Applies a remote conversation's changes to the checkout on this device. Resolves with what to tell the user. */
  applyHere?(request: ApplyHereRequest): Promise<string>;
}

export interface ApplyHereRequest {
  readonly conversation: string;
  readonly machine: string;
  readonly flags: { readonly markers: boolean; readonly undo: boolean; readonly yes: boolean };
  /** Undefined while the window is offline. */
  readonly greeting: Greeting | undefined;
}

export interface Completion {
  /** The text that replaces the draft up to the cursor when this completion is chosen. */
  readonly text: string;
  readonly label: string;
  readonly description?: string;
  /** What happens after it is chosen: Enter can `run` it as a command, or the menu can `offer` further completions. */
  readonly next?: 'run' | 'offer';
  /** This completion only repeats what was typed, so the menu never prefers it to a real match. */
  readonly fallback?: boolean;
}
