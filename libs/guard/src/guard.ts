// The guard decides each tool call before it runs, and writes its receipt after. Processes can share one BELAY_HOME.
import type { Database } from '@belay/home';
import type { Clock } from '@belay/wire';
import { Budgets } from './budgets.ts';
import type { Answer, Call, Outcome, Ruling } from './call.ts';
import { canonical, sha256 } from './digest.ts';
import type { Holders } from './holders.ts';
import type { Policies } from './policies.ts';
import type { Policy } from './policy/policy.ts';
import type { Log } from './receipts/log.ts';
import type { Decided } from './receipts/receipt.ts';
import { ruleOn } from './ruling.ts';
import { TOO_LARGE } from './sentences.ts';
import { timeLimit } from './time-limit.ts';

/** Deciding blocks the engine. This limit leaves room for two policies that each take their full second. */
const RULING_MS = 3_000;

/** The model can invent a tool name of any length, so the name is truncated in receipts. */
const MAX_NAME_LENGTH = 128;

export interface GuardParts {
  readonly db: Database;
  readonly log: Log;
  readonly clock: Clock;
  readonly policies: Pick<Policies, 'inForce'>;
  readonly holders: Holders;
}

/** A call that has been decided but has no receipt yet. */
export interface Unfinished extends Decided {
  readonly conversation: string | undefined;
  /** True if the call's question has a timeout. */
  readonly timed: boolean;
}

export class Guard {
  readonly budgets: Budgets;
  readonly log: Log;
  readonly #parts: GuardParts;
  readonly #db: Database;
  readonly #inTime = timeLimit(RULING_MS, TOO_LARGE);

  constructor(parts: GuardParts) {
    this.#parts = parts;
    this.#db = parts.db;
    this.log = parts.log;
    this.budgets = new Budgets(parts.db, parts.clock);
  }

  policies(workspace: string): Promise<Policy[]> {
    return this.#parts.policies.inForce(workspace);
  }

  /**
   * Run the tool only on `allow`. On `ask`, record the user's `answer` and call this again, because the policy may have
   * changed in the meantime.
   */
  async before(call: Call): Promise<Ruling> {
    return this.decide(call, await this.policies(call.place.workspace));
  }

  /** The synchronous part of `before`, for a caller that must store the verdict without yielding to other work. */
  decide(call: Call, policies: readonly Policy[]): Ruling {
    const { clock, holders } = this.#parts;
    // Loading the signer throws if the key is unusable. A call that could not get a receipt must not run.
    void this.log.signer;
    const proposed = this.#inTime(() => ruleOn(call, policies, clock.now()));
    const holder = call.conversation ? null : holders.mine();
    const ruling = this.#db.transaction('synced', () => {
      const earlier = this.#decided(call.id);
      const charged = earlier?.decision === 'allow';
      const ruling = answered((!charged && this.#overBudget(call, policies, proposed)) || proposed, earlier?.answer);
      if (ruling.decision === 'allow' && !charged) this.budgets.charge(call.place.workspace, useOf(call));
      const decided: Decided = {
        ...describe(call, policies),
        decision: ruling.decision,
        rule: ruling.rule,
        answer: ruling.decision === 'ask' ? undefined : earlier?.answer,
        at: earlier?.at ?? clock.now(),
      };
      const timed = Number(ruling.decision === 'ask' && ruling.timeout !== undefined);
      const row = [call.id, call.conversation?.id ?? null, holder, timed, JSON.stringify(decided)];
      this.#db.run('INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?)', ...row);
      return ruling;
    });
    // A conversation must store the denial before the receipt is written, or a crash would get the call decided twice.
    if (ruling.decision === 'deny' && !call.conversation) this.after(call.id, 'denied');
    return ruling;
  }

  /** Returns the verdict that `before` would give, without storing anything or charging a budget. */
  async check(call: Call): Promise<Ruling> {
    const policies = await this.policies(call.place.workspace);
    const proposed = this.#inTime(() => ruleOn(call, policies, this.#parts.clock.now()));
    return this.#overBudget(call, policies, proposed) ?? proposed;
  }

  answer(id: string, answer: Answer): void {
    this.#db.transaction('synced', () => {
      const decided = this.#decided(id);
      if (decided)
        this.#db.run('UPDATE calls SET decided = ? WHERE id = ?', JSON.stringify({ ...decided, answer }), id);
    });
  }

  /** Writes the call's receipt, unless it already has one. */
  after(id: string, outcome: Outcome): void {
    const head = this.#db.transaction('synced', () => {
      const decided = this.#decided(id);
      if (!decided) return undefined;
      this.#db.run('DELETE FROM calls WHERE id = ?', id);
      const decision = outcome === 'denied' ? 'deny' : decided.decision;
      return this.log.append({ ...decided, decision, outcome, ended: this.#parts.clock.now() });
    });
    if (head) this.log.moveHead(head);
  }

  /** Charges a model's cost, in US dollars, to the budgets. */
  spend(workspace: string, spend: number): void {
    if (spend > 0) this.budgets.charge(workspace, { calls: 0, spend });
  }

  unfinished(): Unfinished[] {
    const rows = this.#db.all<{ conversation: string | null; timed: number; decided: string }>('SELECT * FROM calls');
    return rows.map(({ conversation, timed, decided }) => ({
      ...(JSON.parse(decided) as Decided),
      conversation: conversation ?? undefined,
      timed: timed === 1,
    }));
  }

  /** Writes receipts for the calls of processes that have died. The engine finishes a conversation's calls itself. */
  sweep(): void {
    const sql = 'SELECT id, holder FROM calls WHERE holder IS NOT NULL';
    for (const { id, holder } of this.#db.all<{ id: string; holder: string }>(sql)) {
      if (!this.#parts.holders.isAlive(holder)) this.abandon(id);
    }
  }

  /** Writes the receipt of a call whose outcome will never be reported. */
  abandon(id: string): void {
    const outcomes = { allow: 'unknown', ask: 'stopped', deny: 'denied' } as const;
    const decided = this.#decided(id);
    if (decided) this.after(id, decided.answer?.choice === 'deny' ? 'denied' : outcomes[decided.decision]);
  }

  close(): void {
    try {
      if (this.#parts.holders.release()) this.sweep();
    } finally {
      this.#db.close();
    }
  }

  #overBudget(call: Call, policies: readonly Policy[], proposed: Ruling): Ruling | undefined {
    return proposed.decision === 'deny' ? undefined : this.budgets.refuse(policies, call.place.workspace, useOf(call));
  }

  #decided(id: string): Decided | undefined {
    const row = this.#db.get<{ decided: string }>('SELECT decided FROM calls WHERE id = ?', id);
    return row && JSON.parse(row.decided);
  }
}

const useOf = ({ cost = 0 }: Call): { calls: number; spend: number } => ({ calls: 1, spend: cost });

/** Applies the answer to a question. An answer never overrides a denial. */
function answered(ruling: Ruling, answer: Answer | undefined): Ruling {
  if (ruling.decision === 'deny' || !answer) return ruling;
  const { rule } = ruling;
  if (answer.choice === 'deny') return { decision: 'deny', rule, sentence: sentenceFor(answer, rule) };
  // An answer by timeout counts only if the current policy still allows this call on timeout.
  if (ruling.decision === 'ask' && !answer.device && ruling.timeout?.choice !== 'allow') return ruling;
  return { decision: 'allow', rule, sentence: `Allowed by an answer to ${rule}.` };
}

export function sentenceFor({ device }: Answer, rule: string): string {
  return device
    ? `The person denied this call, so it did not run (asked by ${rule}).`
    : `Denied by rules.human_in_loop.timeout_seconds: nobody answered in time (asked by ${rule}).`;
}

function describe(call: Call, policies: readonly Policy[]): Omit<Decided, 'decision' | 'rule' | 'at'> {
  return {
    call: call.id,
    source: call.source,
    workspace: call.place.workspace,
    tool: call.tool.slice(0, MAX_NAME_LENGTH),
    args: sha256(canonical(call.args)),
    policy: policyDigest(policies),
  };
}

export const policyDigest = (policies: readonly Policy[]): string =>
  sha256(policies.map(({ scope, digest }) => `${scope} ${digest}\n`).join(''));
