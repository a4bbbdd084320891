// The guard as the wrapper and the OpenCode plugin use it, for another agent's tool calls.
import { randomUUID } from 'node:crypto';
import type { Answer, GuardedCall, Outcome, Question, Ruling } from '@belay/guard';
import { messageOf } from '@belay/wire';
import type { Action } from '@belay/workspace';

export type ExternalCall = Pick<GuardedCall, 'id' | 'tool' | 'args' | 'action'>;

export interface ExternalGuard {
  /** Never rejects. A call that cannot be judged, or recorded, is denied. */
  before(call: ExternalCall, answer?: Answer): Promise<Ruling>;
  /** Records the outcome. The call has already run, so a failure to store its receipt is only logged. */
  after(id: string, outcome: Outcome): void;
  /** Charges a model's cost, in US dollars, to the budgets. */
  spend(cost: number): void;
}

export function createCall(tool: string, args: unknown, action: Action): ExternalCall {
  return { id: randomUUID(), tool, args, action };
}

export function denyUnjudged(error: unknown): Ruling {
  return { decision: 'deny', rule: 'guard.store', sentence: `This call did not run. ${messageOf(error)}` };
}

/** Denies a call that needs a question when the user cannot be asked. Returns the message for the agent. */
export function denyUnasked(guard: ExternalGuard, call: ExternalCall, { sentence }: Question): string {
  guard.after(call.id, 'denied');
  return `${sentence} This agent cannot put that question, so the call did not run.`;
}
