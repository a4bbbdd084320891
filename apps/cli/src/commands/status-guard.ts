// The guard's part of `belay status`.
import { type Budget, describeDecisions, dollars, type GuardStatus } from '@belay/guard';
import { count, tilde } from '../output.ts';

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
