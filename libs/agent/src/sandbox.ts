// What an agent is told about its limits, and how it runs a command in the conversation's sandbox.

import type { Mode } from '@belay/conversation';
import type { Access, Containment } from '@belay/workspace';
import type { ProcessFamily } from '@belay/workspace/port-finder';
import type { Command, Subprocess } from '@belay/workspace/processes';

export interface Limits {
  readonly mode: Mode;
  /** The mode that an approved plan is carried out in. */
  readonly modeAfterPlan: Mode;
  /** False if commands are known to run without a sandbox. */
  readonly isSandboxed: boolean;
  /** The policies' rules, one on each line. */
  readonly rules: readonly string[];
  /** True if a policy limits spending, so that a model needs a price. */
  readonly limitsSpending?: boolean;
  allowsTool(name: string): boolean;
}

export interface TurnSandbox {
  /** Says how a command would now be contained. Undefined if the mode or the settings call for no sandbox. */
  open(): Promise<Containment | undefined>;
  /** Call this after `beforeChange`, for a call that was permitted. It never runs the command outside the sandbox. */
  start(command: Command, call: SandboxedCall): Promise<SandboxedProcess>;
  /** Keeps access that a call was permitted with, for the rest of the conversation. `start` does this by itself. */
  keepAccess(access: readonly Access[]): void;
  /** If commands see a file of their private home or temp folder at this path, returns where that file really is. */
  findPrivatePath(path: string, mayCreate: boolean): Promise<string | undefined>;
}

export interface SandboxedCall {
  /** The command as the model wrote it. */
  readonly script: string;
  readonly isReadOnly: boolean;
  readonly access: readonly Access[];
}

export interface SandboxedProcess {
  readonly child: Subprocess;
  /** False if a job was running at the start, in which case a connection that waits may be the job's. */
  readonly isAlone: boolean;
  /** Aborts if the user denies the command's access with a reason. It might otherwise retry for minutes. */
  readonly overruled?: AbortSignal;
  /** How long connections have waited for the user's answer since the command started. */
  waitedMs(): number;
  /** Call this once, when the call returns. Resolves with notes for the model on what the sandbox blocked. */
  finish(output: string, hasFailed: boolean): Promise<string[]>;
}

/** A command that goes on running after its call has returned. */
export interface JobHandle {
  readonly id: number;
  readonly command: string;
  /** Resolves with a phrase that completes "Job 3 ...". */
  readonly ended: Promise<string>;
  /** Its processes, if they listen on the machine's own loopback and not on a sandbox's. */
  readonly family?: ProcessFamily;
  /** If the job ended by itself and the model has not been told, returns what to tell it, once. */
  takeNews(): string | undefined;
  readLatestOutput(): string;
  stop(cause: string): Promise<void>;
}
