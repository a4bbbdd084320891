// Counts calls and spending, and enforces the limits in a policy's `velocity` rule.
import type { Database } from '@belay/home';
import type { Clock } from '@belay/wire';
import type { Ruling } from './guarded-call.ts';
import { denyByRule } from './messages.ts';
import type { Policy, Scope } from './policy/policy.ts';

export const SPEND_RULE = 'rules.velocity.max_spend_per_window';
const CALLS_RULE = 'rules.velocity.max_invocations_per_window';
const MACHINE_SCOPE = '';
const NANODOLLARS_PER_DOLLAR = 1e9;

export interface Usage {
  readonly calls: number;
  /** In US dollars. */
  readonly spend: number;
}

export interface Budget extends Usage {
  readonly scope: Scope;
  readonly windowSecs: number;
  readonly maxCalls: number | undefined;
  readonly maxSpend: number | undefined;
}

interface Total {
  readonly at: number;
  readonly calls: number;
  readonly nanodollars: number;
}

export const formatDollars = (amount: number): string =>
  `$${amount.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 4 })}`;

export class Budgets {
  readonly #db: Database;
  readonly #clock: Clock;

  constructor(db: Database, clock: Clock) {
    this.#db = db;
    this.#clock = clock;
  }

  charge(workspace: string, { calls, spend }: Usage): void {
    this.#db.transaction('synced', () => {
      for (const scope of [MACHINE_SCOPE, workspace]) {
        const last = this.#total(scope);
        const at = Math.max(last.at, Math.floor(this.#clock.now()));
        const next = [last.calls + calls, last.nanodollars + Math.round(spend * NANODOLLARS_PER_DOLLAR)];
        this.#db.run('INSERT OR REPLACE INTO totals VALUES (?, ?, ?, ?)', scope, at, ...next);
      }
    });
  }

  /** The usage in the last `seconds`, in one workspace or, by default, on the whole machine. */
  usage(seconds: number, workspace: string = MACHINE_SCOPE): Usage {
    const [now, then] = [this.#total(workspace), this.#total(workspace, this.#clock.now() - seconds * 1000)];
    return { calls: now.calls - then.calls, spend: (now.nanodollars - then.nanodollars) / NANODOLLARS_PER_DOLLAR };
  }

  forPolicy({ scope, rules: { velocity } }: Policy, workspace: string): Budget | undefined {
    if (!velocity?.enabled) return undefined;
    const { window_secs: windowSecs, max_invocations_per_window: maxCalls, max_spend_per_window: maxSpend } = velocity;
    return {
      scope,
      windowSecs,
      maxCalls,
      maxSpend,
      ...this.usage(windowSecs, scope === 'machine' ? MACHINE_SCOPE : workspace),
    };
  }

  /** Returns a denial if the additional usage would exceed any policy's budget. */
  refuse(policies: readonly Policy[], workspace: string, extra: Usage): Ruling | undefined {
    for (const policy of policies) {
      const budget = this.forPolicy(policy, workspace);
      if (!budget) continue;
      const { calls, spend, maxCalls = Infinity, maxSpend = Infinity } = budget;
      const advice = `in the last ${budget.windowSecs} s; wait, or raise the budget`;
      if (
        spend >= maxSpend ||
        Math.round((spend + extra.spend) * NANODOLLARS_PER_DOLLAR) > Math.round(maxSpend * NANODOLLARS_PER_DOLLAR)
      ) {
        return denyByRule(
          policy,
          SPEND_RULE,
          `${formatDollars(spend)} of ${formatDollars(maxSpend)} was spent ${advice}`,
        );
      }
      if (extra.calls > 0 && calls + extra.calls > maxCalls) {
        return denyByRule(policy, CALLS_RULE, `${calls} of ${maxCalls} calls were made ${advice}`);
      }
    }
    return undefined;
  }

  #total(scope: string, until: number = Number.MAX_SAFE_INTEGER): Total {
    const sql = 'SELECT at, calls, nanodollars FROM totals WHERE scope = ? AND at <= ? ORDER BY at DESC LIMIT 1';
    return this.#db.get<Total>(sql, scope, until) ?? { at: 0, calls: 0, nanodollars: 0 };
  }
}
