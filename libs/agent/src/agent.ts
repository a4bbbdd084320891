// The seam between the engine and any agent. The engine owns what is stored; the agent owns the model and the tools.
import type { Entry, Offers, Status, Task } from '@belay/conversation';
import type { Environment } from '@belay/home';
import type { Action } from '@belay/workspace';

export type { Offers, Task };

export interface Agent {
  /** The model that these settings would use, as `provider/id` or a bare id. */
  model(settings: Environment): string | undefined;
  /** What a person can choose from with these settings. It is asked often, so it must be quick. */
  offers?(settings: Environment): Offers;
  /**
   * Works on from the end of the history until the turn is over. After a crash the engine simply calls this again.
   * Resolves promptly once `turn.signal` aborts. Expected failures are an outcome, never a rejection.
   */
  run(turn: Turn): Promise<TurnOutcome>;
}

/** Agents that are programs of their own, with their own tools and history. */
export interface OutsideAgents {
  installed(settings: Environment): string[];
  /** As `Agent.run`, but the questions of an earlier run are closed by then. */
  run(name: string, turn: OutsideTurn): Promise<TurnOutcome>;
  /** Ends the conversation's agent, if it has one running. */
  release(conversation: string): Promise<void>;
}

export type TurnOutcome = { readonly status: 'done' } | { readonly status: 'failed'; readonly sentence: string };

export interface Turn {
  /** The id of its message's entry, and the start of that message on one line. */
  readonly id: number;
  readonly gist: string;
  readonly task?: Task;
  readonly conversation: string;
  /** Real path of the workspace. */
  readonly workspace: string;
  /** The conversation's own folder, which may not exist yet. Output too long for the model goes here. */
  readonly folder: string;
  readonly signal: AbortSignal;
  /** The same object in every turn, until it aborts because the conversation has left memory. */
  readonly unloaded: AbortSignal;
  /** The opener's environment over `config.toml`, with the conversation's model as `BELAY_MODEL`. Holds keys. */
  settings(): Environment;
  /** Newest first, read from the store as it is iterated, so stop once there is enough. */
  history(): Iterable<HistoryItem>;
  /** Stored before it returns, text aside. Throws if the store refuses; let that end the run. */
  report(event: AgentEvent): void;
  /**
   * Shows the call and waits for the guard or a person. On true, run it and report its result. On false the engine
   * has already put a result in the history. A call with no result yet may be permitted again after a crash.
   */
  permit(call: ToolCall): Promise<boolean>;
  /** Await these around a call that may change any file. What changes between them is the turn's (W2). */
  beforeChange?(): Promise<void>;
  afterChange?(): Promise<void>;
  /** Await this before a file tool writes. If it rejects, the write could not be undone and must not be made (W1). */
  keep?(write: FileWrite): Promise<KeptWrite | undefined>;
  /** Whether the policy keeps this file from a permitted call that searches a folder. */
  hides?(path: string): boolean;
  /** Call between steps: moves messages meant for the running turn into the history. True if there were any. */
  steer(): boolean;
}

export interface FileWrite {
  /** The file's real path. */
  readonly path: string;
  /** None for a new file. */
  readonly before: Uint8Array | undefined;
  readonly after: Uint8Array;
}

export interface KeptWrite {
  /** The write was not made after all. */
  cancel(): void;
}

export interface OutsideTurn extends Turn {
  readonly hasPolicy: boolean;
  /** What a person has chosen by now, and what the agent last reported as its `session`. */
  state(): { readonly model?: string; readonly mode?: string; readonly session?: Session };
  /** The opener's, without the config. With none, that of whoever started the engine. */
  environment(): Environment | undefined;
  /** What came before this turn or after its message, as text for an agent that was not there. */
  recap(part: 'earlier' | 'this turn'): string;
  /** Await this before the agent could change the workspace without asking. */
  beforeChange(): Promise<void>;
}

export type Session = NonNullable<Status['session']>;

/** What a conversation remembers for its agent. The engine writes all but `step`. */
export type HistoryItem =
  | { readonly kind: 'prompt'; readonly text: string; readonly files: readonly PromptFile[] }
  | { readonly kind: 'step'; readonly data: unknown }
  | { readonly kind: 'result'; readonly call: string; readonly result: ToolResult }
  /** What happened outside the model's turns, such as a command that the person ran. */
  | { readonly kind: 'aside'; readonly text: string }
  /** Text that streamed before a stop or a crash, and that no step holds. */
  | { readonly kind: 'cut'; readonly text: string };

/** A file or folder that came with a message, by its path on the engine. */
export interface PromptFile {
  readonly path: string;
  readonly size?: number;
}

export type AgentEvent =
  | { readonly type: 'text' | 'thought'; readonly text: string }
  /** One model call is complete. `data` is JSON, and comes back as a `step` memo. */
  | { readonly type: 'step'; readonly data: unknown; readonly usage: Usage }
  /** The model call failed and will be made again. What it had streamed is marked as cut and forgotten. */
  | { readonly type: 'retry'; readonly sentence: string }
  /** Something for the person to know, which stops nothing. */
  | { readonly type: 'notice'; readonly sentence: string; readonly tone?: 'info' }
  /** Comes back as an `aside` memo. */
  | { readonly type: 'remember'; readonly text: string }
  /** Counts even after the run has returned, until `unloaded`. */
  | { readonly type: 'title'; readonly title: string }
  /** Replaces the parts that it has, and counts for as long as a title does. */
  | ({ readonly type: 'offers'; readonly model?: string } & Offers)
  | { readonly type: 'plan'; readonly steps: Entry<'plan'>['steps'] }
  /** An outside agent's `step`, or a model call that is paid for and not kept: what it has streamed so far is whole. */
  | { readonly type: 'boundary'; readonly usage?: Usage }
  | { readonly type: 'session'; readonly session: Session }
  /** An outside agent has begun this call without asking. It may still come to `permit`. */
  | { readonly type: 'unasked'; readonly call: ToolCall }
  | { readonly type: 'output'; readonly call: string; readonly text: string }
  /** The call started this process group, for the engine to reap if it crashes first. */
  | { readonly type: 'spawned'; readonly call: string; readonly pid: number }
  | { readonly type: 'result'; readonly call: string; readonly result: ToolResult };

export interface Usage {
  /** Tokens in the context after this step, and how many fit. */
  readonly context: number;
  readonly contextLimit: number;
  /** What this step cost in US dollars, or 0 where the price is not known. */
  readonly cost: number;
}

export interface ToolCall {
  /** Unique in the conversation, and the same when the call is permitted again after a crash. */
  readonly id: string;
  readonly tool: string;
  /** What it acts on, in full: the command, or the path as a person would write it. */
  readonly subject: string;
  /** As the model gave them. The call's receipt holds their digest, or with none that of the action. */
  readonly args?: unknown;
  readonly action: Action;
  /** Shown with the call and its question, in place of a `write`'s own. */
  readonly diff?: string;
  /** Makes it a question about `subject`, which only a person can answer, and only once. A deny still wins. */
  readonly ask?: {
    readonly title: string;
    /** It asks whether the turn may go on, and calls no tool, so no rule about tools denies it. */
    readonly aboutTurn?: true;
  };
  /** An outside agent wants a person's leave for it, so being inside the workspace is not enough. */
  readonly asked?: true;
  /** A person's own command, which is no question. A deny still wins. */
  readonly own?: true;
}

export interface ToolResult {
  readonly status: 'ok' | 'failed' | 'denied' | 'stopped' | 'unknown';
  /** For the model, and for a person who unfolds the call. At most 64 KiB. */
  readonly text: string;
  /** A few words for the folded line, such as `42 lines` or `exit 1`. */
  readonly summary?: string;
  readonly images?: readonly { readonly type: string; readonly base64: string }[];
  /** For the transcript, in place of a `text` that only the model may have (W3). */
  readonly shown?: string;
  readonly seen?: Seen;
}

/** The part of a file that a call has shown the model, or that the model wrote (W2). */
export interface Seen {
  /** The file's real path, and the SHA-256 of all its bytes. */
  readonly path: string;
  readonly digest: string;
  /** The first and last line. None for the whole file. */
  readonly lines?: readonly [first: number, last: number];
  /** The line at which the file ends, if these lines reach it. */
  readonly end?: number;
  /** A line was too long to show in full. */
  readonly cut?: true;
  /** The model needs no result to know what it wrote. */
  readonly written?: true;
}
