// The view model: all that a surface draws and all that it can do. Text in it is raw, so make it inert to draw it.
import type { Choice, Clip } from '@belay/conversation';

export type { Choice, Clip };

/** By path as it was written, the address that opens it. */
export type Addresses = ReadonlyMap<string, string>;

/** A window as the terminal or the page sees it. Nothing here throws: what goes wrong becomes `view.aside`. */
export interface Surface {
  /** Replaced, never changed. Parts that did not change keep their identity. */
  readonly view: View;
  /** Set by whoever draws. A command that needs what it lacks is not on offer. */
  desk?: Desk;
  /** Calls back after the view is replaced. Returns the way to stop. */
  subscribe(listener: () => void): () => void;
  /** The composer now holds this text. Ignored while another window has the keyboard, unless `keepsKeys`. */
  type(text: string): void;
  /**
   * Enter. Takes the keyboard if another window has it, and does nothing else. Otherwise runs the draft as a slash
   * command or a `!command` or sends it, and with an empty draft lets a held queue go on. `steer` aims it at the
   * running turn.
   */
  enter(options?: { readonly steer?: boolean }): void;
  /** Runs a slash command without touching the draft, for a key or a button. */
  run(command: string): void;
  /** What the draft up to the cursor could become. Ask at Tab, and at each key while `invitesCompletion` says so. */
  complete(text: string): Promise<readonly Completion[]>;
  /** If pasted text is only the paths of files, as when they are dropped, puts those in the tray and returns true. */
  drop(pasted: string): boolean;
  /** Puts the clipboard's image in the tray. */
  pasteImage(): void;
  detach(chip: string): void;
  answer(question: number, choice: Choice): void;
  /** Escape: dismisses what a command showed, or else gives up an edit, or else stops the turn. */
  escape(): void;
  stop(): void;
  /**
   * Brings a pending message into an empty composer, and holds it meanwhile. Sending replaces it, and sending it empty
   * withdraws it.
   */
  edit(message: string): void;
  /** `/withdrawn` brings its text back. */
  withdraw(message: string): void;
  /** The whole of a clipped text, or its preview if it cannot be had now. */
  expand(clip: Clip): Promise<string>;
  /** For those of the paths that the engine confirms. It answers within moments, whatever the link is like. */
  links(paths: readonly string[]): Promise<Addresses>;
  /** The person pressed a key or came back, so a lost link is tried at once. */
  nudge(): void;
}

/** What commands need of the device that a person is at. Each rejects with a sentence. */
export interface Desk {
  copy?(text: string): Promise<void>;
  /** `name` is a file's name, or a path that the person typed. Resolves with where the file went. */
  save?(name: string, pieces: AsyncIterable<string>): Promise<string>;
  /** Resolves with the text as the person's own editor left it. */
  edit?(text: string): Promise<string>;
}

export interface Completion {
  /** The draft up to the cursor, once this is chosen. */
  readonly text: string;
  readonly label: string;
  readonly description?: string;
  /** What choosing it with Enter goes on to do: `run` it as a command, or `offer` what it could become next. */
  readonly next?: 'run' | 'offer';
  /** It is only what was typed, for when none of the others is meant. */
  readonly fallback?: boolean;
}

export interface View {
  /** Such as `otter-lamp-42:app`, or `app` on this machine. Empty until it is known. */
  readonly place: string;
  /** The conversation's id, which changes with `/new`, `/resume` and `/fork`. */
  readonly conversation: string;
  readonly title?: string;
  readonly link: ConnectionState;
  /** Goes up when `blocks` does not carry on from before, as for `/new` or `/older`: draw them all afresh. */
  readonly epoch: number;
  /** Oldest first, with rising ids. Settled blocks drop off the front as the conversation grows. */
  readonly blocks: readonly Block[];
  /** There are blocks before these, which `/older` brings. */
  readonly older: boolean;
  /** Times in the view are on this device's clock. */
  readonly turn?: { readonly since: number };
  readonly question?: Question;
  readonly pending: readonly Pending[];
  /** A stop holds the queue until a person goes on. */
  readonly held: boolean;
  /** This window's own draft. When it is not what the composer holds, the composer takes it. */
  readonly draft: string;
  /** The files that go with the next message. A folder has no size. */
  readonly tray: readonly { readonly id: string; readonly name: string; readonly size?: number }[];
  /** The pending message that the draft will replace. */
  readonly editing?: string;
  /** Set while another window has the keyboard. */
  readonly watching?: {
    /** Completes "typing from". */
    readonly from: string;
    readonly draft: string;
    /** This window has only just lost the keyboard, so what is typed or pasted still goes into its own draft. */
    readonly keepsKeys?: boolean;
  };
  /** Unread notes, for each machine that has any. `on` names the machine, unless it is this one. */
  readonly notes?: readonly { readonly count: number; readonly on?: string }[];
  /** The outside agent and its mode. The built-in agent has neither. */
  readonly agent?: string;
  readonly mode?: string;
  readonly model?: string;
  readonly usage?: { readonly context: number; readonly contextLimit: number; readonly cost: number };
  /** A word from belay to this window alone, such as `/help` or a refusal. It goes at the next Enter or Escape. */
  readonly aside?: {
    readonly tone: 'info' | 'warning';
    readonly text: string;
    /** The command that the text speaks of, for a surface with buttons. */
    readonly action?: { readonly label: string; readonly command: string };
  };
  /** A new object each time that something is worth a bell, if the window is out of focus. */
  readonly alert?: { readonly text: string };
  /** The window is over: by `/quit`, or for the reason given. */
  readonly ended?: { readonly sentence?: string };
}

export type ConnectionState =
  | { readonly state: 'connecting'; readonly machine: string }
  | { readonly state: 'connected'; readonly roundTrip?: number }
  | { readonly state: 'reconnecting'; readonly machine: string; readonly since: number; readonly why?: string };

export type Block = MessageBlock | ReplyBlock | CallBlock | PlanBlock | NoticeBlock | EndBlock;

interface BlockBase {
  readonly id: number;
  /** It will never change again. */
  readonly settled: boolean;
}

export interface MessageBlock extends BlockBase {
  readonly kind: 'message';
  readonly message: string;
  readonly text: Clip;
  /** The sending device's name, unless it is this one. */
  readonly from?: string;
  readonly files: readonly { readonly path: string; readonly size?: number }[];
}

/** Markdown from the model. Until it is settled, its text only grows. */
export interface ReplyBlock extends BlockBase {
  readonly kind: 'reply';
  readonly text: string;
  readonly thought: boolean;
  /** It broke off, by a crash or a dropped model stream. */
  readonly cut: boolean;
}

export interface CallBlock extends BlockBase {
  readonly kind: 'call';
  readonly tool: string;
  readonly subject: Clip;
  /** A unified diff: hunks only, unless it is of several files. */
  readonly diff?: Clip;
  readonly status: 'waiting' | 'running' | 'ok' | 'failed' | 'denied' | 'stopped' | 'unknown';
  readonly summary?: string;
  /** The latest output while it runs, and then its result. */
  readonly output: Clip;
  /** A person's own `!command`, whose output is the point: draw all of it. */
  readonly unfolded?: boolean;
}

/** The agent's plan as it stood then. Each change is a new block. */
export interface PlanBlock extends BlockBase {
  readonly kind: 'plan';
  readonly steps: readonly { readonly text: string; readonly state: 'pending' | 'running' | 'done' }[];
}

/** A turn that ended well, after so many milliseconds. */
export interface EndBlock extends BlockBase {
  readonly kind: 'end';
  readonly took: number;
}

export interface NoticeBlock extends BlockBase {
  readonly kind: 'notice';
  readonly tone: 'info' | 'warning' | 'error';
  readonly text: string;
  /** For a turn that was stopped or failed, how many milliseconds it had lasted. */
  readonly took?: number;
}

export interface Question {
  readonly id: number;
  readonly tool: string;
  /** Such as "Run this command?". */
  readonly title: string;
  /** The exact command or path, whole, and the whole diff for a write. */
  readonly subject: string;
  readonly diff?: string;
  /** What "always" would cover, such as "`npm test` in this workspace". Absent when it is not on offer. */
  readonly always?: string;
  readonly since: number;
  /** This device has answered, and the engine has not yet said so. */
  readonly answered?: Choice;
}

export interface Pending {
  readonly id: string;
  readonly state: 'waiting to send' | 'queued';
  /** Its beginning, if it is long. */
  readonly text: string;
  /** The names of what is attached, and how many of its bytes have left this device. */
  readonly files: readonly string[];
  readonly progress?: { readonly sent: number; readonly size: number };
  readonly steer: boolean;
  readonly from?: string;
  /** An edit of it is open, perhaps in another window or in one that has gone. It waits, as do those behind it. */
  readonly heldForEdit?: boolean;
}
