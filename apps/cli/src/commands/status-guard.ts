// The guard's part of `belay status`.
import { type Budget, formatDecisionCounts, formatDollars, type GuardStatus } from '@belay/guard';
import { count, tildify } from '../output.ts';

export function formatGuardRows({ policies, warnings, budgets, day }: GuardStatus): string[][] {
  return [
    ['policy', policies.map(tildify).join(' and ') || 'none; `belay policy init` writes one'],
    ...warnings.map((sentence) => ['', sentence]),
    ...budgets.map((budget) => ['budget', describeBudget(budget)]),
    ['last 24 h', `${formatDecisionCounts(day)} · ${formatDollars(day.spend)} spent`],
  ];
}

function describeBudget({ scope, windowSecs, calls, maxCalls, spend, maxSpend }: Budget): string {
  const money = maxSpend === undefined ? formatDollars(spend) : `${formatDollars(spend)} of ${formatDollars(maxSpend)}`;
  const made = maxCalls === undefined ? count(calls, 'call') : `${calls} of ${count(maxCalls, 'call')}`;
  return `${money} and ${made} in the last ${windowSecs} s, for this ${scope}`;
}
