// The guard's part of `belay status`.
import {
  type Budget,
  decisionsSince,
  describeDecisions,
  dollars,
  type Guard,
  type Tally,
  warningsOf,
} from '@belay/guard';
import { count, tilde } from '../output.ts';

const DAY_SECS = 86_400;

export interface GuardStatus {
  readonly policies: readonly string[];
  readonly warnings: readonly string[];
  readonly budgets: readonly Budget[];
  /** In the last 24 hours, on the whole machine. */
  readonly day: Pick<Tally, 'allow' | 'ask' | 'deny'> & { readonly spend: number };
  readonly questions: readonly { conversation: string | undefined; tool: string; rule: string; at: number }[];
}

export async function guardStatus(guard: Guard, workspace: string): Promise<GuardStatus> {
  const policies = await guard.policies(workspace);
  guard.sweep();
  const waiting = guard.unfinished().filter(({ decision, answer }) => decision === 'ask' && !answer);
  return {
    policies: policies.map(({ path }) => path),
    warnings: warningsOf(policies),
    budgets: policies.flatMap((policy) => guard.budgets.of(policy, workspace) ?? []),
    day: { ...decisionsSince(guard.log, Date.now() - DAY_SECS * 1000), spend: guard.budgets.used(DAY_SECS).spend },
    questions: waiting.map(({ conversation, tool, rule, at }) => ({ conversation, tool, rule, at })),
  };
}

export function guardRows({ policies, warnings, budgets, day }: GuardStatus): string[][] {
  return [
    ['policy', policies.map(tilde).join(' and ') || 'none; `belay policy init` writes one'],
    ...warnings.map((sentence) => ['', sentence]),
    ...budgets.map((budget) => ['budget', describeBudget(budget)]),
    ['last 24 h', `${describeDecisions(day)} · ${dollars(day.spend)} spent`],
  ];
}

function describeBudget({ scope, windowSecs, calls, maxCalls, spend, maxSpend }: Budget): string {
  const money = maxSpend === undefined ? dollars(spend) : `${dollars(spend)} of ${dollars(maxSpend)}`;
  const made = maxCalls === undefined ? count(calls, 'call') : `${calls} of ${count(maxCalls, 'call')}`;
  return `${money} and ${made} in the last ${windowSecs} s, for this ${scope}`;
}
