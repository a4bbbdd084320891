// A call as the guard sees it, and what the guard says of it.

import type { ToolResult } from '@belay/agent';
import type { Action, WorkspaceRoots } from '@belay/workspace';
import type { Always } from './verdict.ts';

export interface Call {
  /** Unique on this machine. Ruling on it again, as after an answer or a crash, makes no second receipt. */
  readonly id: string;
  /** What made it, for its receipt: `chat`, `mcp` or `opencode`. */
  readonly source: string;
  readonly tool: string;
  /** JSON. Only its digest is kept. */
  readonly args: unknown;
  readonly action: Action;
  readonly place: WorkspaceRoots;
  /** A question for a person, whatever the policy allows. */
  readonly ask?: { readonly title: string; readonly subject: string; readonly aboutTurn?: true };
  /** An outside agent wants a person's leave for it. */
  readonly asked?: boolean;
  /** The person typed it, so there is nothing to ask them. */
  readonly own?: boolean;
  /** In US dollars, where a tool has a price. */
  readonly cost?: number;
  /**
   * A conversation's calls get the usual questions, and outlive the process. Without this the caller is an agent
   * that does its own asking, so only the policy applies.
   */
  readonly conversation?: { readonly id: string; readonly grants: readonly string[] };
}

interface Reasoned {
  /** Such as `rules.egress.block`, or `default.run`. */
  readonly rule: string;
  /** Names the rule, for the person and the model. */
  readonly sentence: string;
}

export interface Question extends Reasoned {
  readonly decision: 'ask';
  readonly title: string;
  readonly subject: string;
  readonly always?: Always;
  /** The call reaches the guard's own files, so nothing may answer for a person. */
  readonly byHand?: boolean;
  readonly timeout?: Timeout;
}

/** With no answer by the time `at`, the answer is `choice`. */
export interface Timeout {
  readonly at: number;
  readonly choice: 'allow' | 'deny';
}

export type Ruling = (Reasoned & { readonly decision: 'allow' | 'deny' }) | Question;

export interface Answer {
  readonly choice: 'allow' | 'always' | 'deny';
  /** None when the question timed out. */
  readonly device?: { readonly id: string; readonly name: string };
}

export type Outcome = ToolResult['status'];
