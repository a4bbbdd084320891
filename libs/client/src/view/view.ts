// The view: everything that a surface draws. Its text is raw, so sanitize it before drawing.
import type { Choice, Clip, Field, PortStatus, Values } from '@belay/conversation';
import type { ShareSummary } from '@belay/wire';
import type { Review } from '../review/review.ts';

export type { Choice, Clip, Values };

export interface View {
  /** The machine and folder, such as `otter-lamp-42:app`, or just `app` on this machine. */
  readonly location: string;
  /** The conversation's id, which changes with `/new`, `/resume` and `/fork`. */
  readonly conversation: string;
  readonly title?: string;
  /** Set in a sub-agent's conversation, which takes no messages. `/parent` leaves it. */
  readonly isSubAgent?: boolean;
  /** Set in a guest's window, which has no composer and takes no answers. */
  readonly guest?: { readonly expires: number | undefined };
  /** In an owner's window, the conversation's guests and open invitations. */
  readonly shares?: readonly ShareSummary[];
  readonly connection: ConnectionState;
  /** Increases when `blocks` no longer continues the previous view, as after `/new` or `/older`. Redraw them all. */
  readonly epoch: number;
  /** Oldest first, with rising ids. Settled blocks are dropped from the front as the conversation grows. */
  readonly blocks: readonly Block[];
  /** Whether there are earlier blocks, which `/older` loads. */
  readonly older: boolean;
  /** Times in the view are on this device's clock. */
  readonly turn?: {
    readonly since: number;
    /** The agent cannot be steered, so every message waits for the turn's end. */
    readonly onlyQueues?: boolean;
    /** An outside agent began the turn by itself. */
    readonly isUnprompted?: boolean;
    /** When an outside agent last sent anything, if that is long ago. */
    readonly silentSince?: number;
  };
  readonly question?: Question;
  /** The plan as it is now, while a turn is working through it. */
  readonly plan?: PlanBlock['steps'];
  /** Set while the review screen is open. It reports its own changes, and the surface draws it over the conversation. */
  readonly review?: Review;
  readonly pending: readonly Pending[];
  /** Whether a stop has paused the queue until the user resumes it. */
  readonly held: boolean;
  /** This window's draft. If the text field holds something else, the surface must replace that with this. */
  readonly draft: string;
  /** A draft that no window has open, such as one that a window left when it closed. */
  readonly leftDraft?: string;
  /** The files that go with the next message. A folder has no size. */
  readonly tray: readonly { readonly id: string; readonly name: string; readonly size?: number }[];
  /** The pending message that the draft will replace. */
  readonly editing?: string;
  /** Set while another window has the keyboard. */
  readonly watching?: {
    /** The name of that window's device, as shown after "typing from". */
    readonly from: string;
    readonly draft: string;
    /** This window lost the keyboard only recently, so typed or pasted text still goes into its own draft. */
    readonly keepsKeys?: boolean;
  };
  /** Unread notes, for each machine that has any. `on` names the machine, unless it is this one. */
  readonly notes?: readonly { readonly count: number; readonly on?: string }[];
  /** How many other conversations wait for the user. `alert` is a new object when another has begun to. */
  readonly elsewhere?: { readonly waiting: number; readonly alert?: { readonly text: string } };
  /** The outside agent, if one is in use. */
  readonly agent?: string;
  /** The mode as it is shown, its id, and the ids and names of those that can be chosen. */
  readonly mode?: string;
  readonly modeId?: string;
  readonly modes?: readonly { readonly id: string; readonly name?: string; readonly description?: string }[];
  /** How many jobs are running. */
  readonly jobs?: number;
  /** The ports that jobs listen on. `local` leads to one from this device, and `canOpen` says that `/ports open` would. */
  readonly ports?: readonly (PortStatus & { readonly local?: number; readonly canOpen: boolean })[];
  readonly model?: string;
  /** The level of thinking, if one was chosen for this conversation. */
  readonly thinking?: string;
  readonly usage?: { readonly context: number; readonly contextLimit: number; readonly cost: number };
  /** A message shown only in this window, such as `/help` or a refusal. The next Enter or Escape clears it. */
  readonly notice?: {
    readonly tone: 'info' | 'warning';
    readonly text: string;
    /** The command that the text mentions, for a surface that can show it as a button. */
    readonly action?: { readonly label: string; readonly command: string };
  };
  /** A new object for each event that should ring the bell if the window is out of focus. */
  readonly alert?: { readonly text: string };
  /** Set once the window has ended. `sentence` gives the reason, and is absent after `/quit`. */
  readonly ended?: { readonly sentence?: string };
}

export type ConnectionState =
  | { readonly state: 'connecting'; readonly machine: string }
  | { readonly state: 'connected'; readonly roundTrip?: number }
  | { readonly state: 'reconnecting'; readonly machine: string; readonly since: number; readonly why?: string };

export type Block = MessageBlock | ReplyBlock | CallBlock | PlanBlock | NoticeBlock | EndBlock;

interface BlockBase {
  readonly id: number;
  /** Whether the block is final and will never change again. */
  readonly settled: boolean;
}

export interface MessageBlock extends BlockBase {
  readonly kind: 'message';
  readonly message: string;
  readonly text: Clip;
  /** Whether the user began a turn with it, so that `/rewind` can go back to it. */
  readonly isRewindable?: boolean;
  /** The sending device's name, unless it is this one. */
  readonly from?: string;
  readonly files: readonly { readonly path: string; readonly size?: number }[];
}

/** Markdown from the model. Until it is settled, its text only grows. */
export interface ReplyBlock extends BlockBase {
  readonly kind: 'reply';
  readonly text: string;
  readonly thought: boolean;
  /** Whether a crash or a dropped model stream cut the reply short. */
  readonly cut: boolean;
}

export interface CallBlock extends BlockBase {
  readonly kind: 'call';
  readonly tool: string;
  readonly subject: Clip;
  /** A unified diff. It has file headers only if it covers several files. */
  readonly diff?: Clip;
  readonly status: 'waiting' | 'running' | 'ok' | 'failed' | 'denied' | 'stopped' | 'unknown';
  readonly summary?: string;
  /** The latest output while it runs, and then its result. */
  readonly output: Clip;
  /** Set for the user's own `!command`, whose output should be drawn in full. */
  readonly unfolded?: boolean;
  /** The conversation of the call's sub-agent, which `/subagents ID` opens. Until the result, `output` is one line. */
  readonly subAgent?: string;
}

/** A snapshot of the agent's plan. There is one when it is new, and one at the end of a turn that changed it. */
export interface PlanBlock extends BlockBase {
  readonly kind: 'plan';
  readonly steps: readonly { readonly text: string; readonly state: 'pending' | 'running' | 'done' }[];
}

/** What a turn changed in the workspace. `/diff turn N` opens it. */
export interface TurnChanges {
  readonly turn: number;
  readonly files: number;
  readonly added?: number;
  readonly removed?: number;
}

/** The end of a successful turn. `took` is in milliseconds. */
interface EndBlock extends BlockBase {
  readonly kind: 'end';
  readonly took?: number;
  readonly changes?: TurnChanges;
}

export interface NoticeBlock extends BlockBase {
  readonly kind: 'notice';
  readonly tone: 'info' | 'warning' | 'error';
  readonly text: string;
  /** For a turn that was stopped or failed, how many milliseconds it had lasted. */
  readonly took?: number;
  readonly changes?: TurnChanges;
}

export interface Question {
  readonly id: number;
  readonly tool: string;
  /** Such as "Run this command?". */
  readonly title: string;
  /** Set for a form, which is answered with `allow` and its values, or declined with `deny`. */
  readonly fields?: readonly Field[];
  /** Why the access is wanted. */
  readonly reason?: string;
  /** The turn goes on without the answer. */
  readonly optional?: boolean;
  /** The exact command or path, whole, and the whole diff for a write. */
  readonly subject: string;
  readonly diff?: string;
  /** What "always" would cover, such as "`npm test` in this workspace". Absent when it is not on offer. */
  readonly always?: string;
  readonly since: number;
  /** Set for a guest, who sees the question and no way to answer it. */
  readonly isReadOnly?: boolean;
  /** The answer that this device has given, until the engine confirms it. */
  readonly answered?: Choice;
}

export interface Pending {
  readonly id: string;
  readonly state: 'waiting to send' | 'queued';
  /** Only the beginning, if the message is long. */
  readonly text: string;
  /** The names of the attached files. `progress` counts their uploaded bytes. */
  readonly files: readonly string[];
  readonly progress?: { readonly sent: number; readonly size: number };
  /** The files are on their way now, and are not waiting for a connection. */
  readonly isUploading?: boolean;
  readonly steer: boolean;
  readonly from?: string;
  /** Some window, possibly a closed one, is editing this message. It and the messages behind it wait for the edit. */
  readonly heldForEdit?: boolean;
}
