// What the engine and outside agents exchange apart from a turn's events: saved sessions, and the files to hide.
import type { Environment } from '@belay/home';
import type { Action } from '@belay/workspace';

/** Where an agent's process runs. The members are those of `OutsideTurn`. */
export interface AgentPlace {
  readonly workspace: string;
  settings(): Environment;
  environment(): Environment | undefined;
  hideFiles(needs: AgentNeeds): Promise<HiddenFiles | undefined>;
}

/** A session as the agent has kept it. */
export interface PastSession {
  readonly turns: readonly PastTurn[];
  /** The command line that opens it in the agent's own program. */
  readonly reopen: string | undefined;
}

export interface PastTurn {
  readonly prompt: string;
  readonly parts: readonly ({ readonly kind: 'text' | 'thought'; readonly text: string } | PastCall)[];
}

interface PastCall {
  readonly kind: 'call';
  readonly call: { readonly tool: string; readonly subject: string; readonly action: Action };
  readonly result: { readonly status: 'ok' | 'failed' | 'unknown'; readonly text: string; readonly summary?: string };
}

export interface AgentNeeds {
  /** The files and folders from which the agent logs in. */
  readonly login: readonly string[];
  /** Whether it runs commands in a sandbox of its own. */
  readonly hasSandbox: boolean;
}

export interface HiddenFiles {
  /** The words that go before a command to hide the files from it. Empty if nothing is hidden. */
  readonly wrapper: readonly string[];
  /** Changes when a process that was started earlier would see a file that it should not. */
  readonly digest: string;
  readonly hidden: readonly string[];
  /** The forbidden paths that stay readable, with the reason. */
  readonly exposed: readonly { readonly paths: readonly string[]; readonly why: string }[];
  /** Why the agent can read BELAY_HOME, unless that is the user's choice. */
  readonly whyHomeIsOpen: string | undefined;
}

/** What an outside agent has said of its calls in a turn so far. */
export interface ReportedWork {
  /** Whether a call may have changed any file. */
  hasRunCommand: boolean;
  /** The files that its other calls have set out to change. */
  readonly paths: Set<string>;
  /** By call, oldest first. */
  readonly edits: Map<string, readonly ReportedEdit[]>;
}

export interface ReportedEdit {
  readonly path: string;
  /** A part of the file, or all of it. Undefined if the agent did not say what it replaces. */
  readonly oldText: string | undefined;
  readonly newText: string;
}
