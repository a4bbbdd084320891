// The guard's status: its policies and budgets, the last day's decisions, and the unanswered questions.
import type { Budget } from './budgets.ts';
import type { Guard } from './guard.ts';
import { warningsOf } from './messages.ts';
import type { DecisionCounts } from './receipts/audit.ts';
import type { Log } from './receipts/log.ts';
import { readReceipt } from './receipts/receipt.ts';

const DAY_SECS = 86_400;

export interface GuardStatus {
  readonly policies: readonly string[];
  readonly warnings: readonly string[];
  readonly budgets: readonly Budget[];
  /** Totals for the last 24 hours, on the whole machine. */
  readonly day: DecisionCounts & { readonly spend: number };
  readonly questions: readonly { conversation: string | undefined; tool: string; rule: string; at: number }[];
}

export async function readGuardStatus(guard: Guard, workspace: string): Promise<GuardStatus> {
  const policies = await guard.policies(workspace);
  guard.abandonOrphanedCalls();
  const waiting = guard.unfinished().filter(({ decision, answer }) => decision === 'ask' && !answer);
  return {
    policies: policies.map(({ path }) => path),
    warnings: warningsOf(policies),
    budgets: policies.flatMap((policy) => guard.budgets.forPolicy(policy, workspace) ?? []),
    day: {
      ...countDecisionsSince(guard.log, Date.now() - DAY_SECS * 1000),
      spend: guard.budgets.usage(DAY_SECS).spend,
    },
    questions: waiting.map(({ conversation, tool, rule, at }) => ({ conversation, tool, rule, at })),
  };
}

/** Counts receipts without verifying their signatures. */
function countDecisionsSince(log: Log, time: number): DecisionCounts {
  const counts = { allow: 0, ask: 0, deny: 0 };
  for (const { line } of log.newestFirst()) {
    const receipt = readReceipt(line);
    if (receipt && receipt.ended < time) break;
    if (receipt) counts[receipt.decision]++;
  }
  return counts;
}
