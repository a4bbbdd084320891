// The guard: stands before and after every tool call, for any number of processes on one BELAY_HOME.
import type { Database } from '@belay/home';
import type { Clock } from '@belay/wire';
import { Budgets } from './budgets.ts';
import type { Answer, Call, Outcome, Ruling } from './call.ts';
import { canonical, sha256 } from './digest.ts';
import type { Holders } from './holders.ts';
import type { Policies, Policy } from './policies.ts';
import type { Log } from './receipts/log.ts';
import type { Decided } from './receipts/receipt.ts';
import { ruleOn } from './ruling.ts';
import { TOO_LARGE } from './sentences.ts';
import { timeLimit } from './time-limit.ts';

/** The engine waits meanwhile. It leaves each of two policies its second. */
const RULING_MS = 3_000;

/** A model can make up a tool's name, and could put anything in it. */
const MAX_NAME_LENGTH = 128;

export interface GuardParts {
  readonly db: Database;
  readonly log: Log;
  readonly clock: Clock;
  readonly policies: Pick<Policies, 'inForce'>;
  readonly holders: Holders;
}

/** A call with a decision and no receipt yet. */
export interface Unfinished extends Decided {
  readonly conversation: string | undefined;
  /** Its question will time out. */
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

  /** Run the tool only on `allow`. On `ask`, get an `answer` and come here again, since the policy may have changed. */
  async before(call: Call): Promise<Ruling> {
    return this.decide(call, await this.policies(call.place.workspace));
  }

  /** `before`, for a caller that must not be interrupted between the decision and its own record of it. */
  decide(call: Call, policies: readonly Policy[]): Ruling {
    const { clock, holders } = this.#parts;
    // Without the key there could be no receipt, so nothing may run.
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
    // A conversation has to store the denial first, or a crash would bring the call here a second time.
    if (ruling.decision === 'deny' && !call.conversation) this.after(call.id, 'denied');
    return ruling;
  }

  /** What `before` would say, with nothing stored and nothing charged. */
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

  /** Makes the call's receipt. Does nothing if it has one. */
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

  /** What a model cost, in US dollars. */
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

  /** Makes receipts for the calls of processes that have died. A conversation's are its engine's to finish. */
  sweep(): void {
    const sql = 'SELECT id, holder FROM calls WHERE holder IS NOT NULL';
    for (const { id, holder } of this.#db.all<{ id: string; holder: string }>(sql)) {
      if (!this.#parts.holders.isAlive(holder)) this.abandon(id);
    }
  }

  /** Makes the receipt of a call that nobody is left to report on. */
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

/** An answer settles a question, and never a denial. */
function answered(ruling: Ruling, answer: Answer | undefined): Ruling {
  if (ruling.decision === 'deny' || !answer) return ruling;
  const { rule } = ruling;
  if (answer.choice === 'deny') return { decision: 'deny', rule, sentence: sentenceFor(answer, rule) };
  // A time-out counts only while the policy still lets one allow this call.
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
