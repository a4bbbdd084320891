// The guard, as one conversation uses it. Its store is not the engine's, so receipts follow what the ledger says.

import type { ToolCall } from '@belay/agent';
import type { Answer, Guard, Policy, Ruling } from '@belay/guard';
import type { Environment } from '@belay/home';
import type { Action, WorkspaceRoots } from '@belay/workspace';
import { EnvSecrets } from '@belay/workspace';
import type { Ledger } from '../store/ledger.ts';
import { type Screened, screen } from './privacy.ts';

export class Sentry {
  readonly secrets: EnvSecrets;
  readonly #guard: Guard;
  readonly #ledger: Ledger;
  readonly #placeFor: (kind: Action['kind']) => WorkspaceRoots;

  constructor(guard: Guard, ledger: Ledger, placeFor: (kind: Action['kind']) => WorkspaceRoots) {
    this.#guard = guard;
    this.#ledger = ledger;
    this.#placeFor = placeFor;
    this.secrets = new EnvSecrets(ledger.workspace, placeFor('none').userHome);
  }

  policies(): Promise<Policy[]> {
    return this.#guard.policies(this.#ledger.workspace);
  }

  decide(call: ToolCall, policies: readonly Policy[]): Ruling {
    const { id, tool, subject, action, args = action, ask, asked, own } = call;
    const conversation = { id: this.#ledger.id, grants: this.#ledger.grants() };
    const where = { source: 'chat', place: this.#placeFor(action.kind), conversation };
    const what = { tool, args, action, own, asked, ask: ask && { ...ask, subject } };
    return this.#guard.decide({ id: this.#named(id), ...where, ...what }, policies);
  }

  answer(call: string, answer: Answer): void {
    this.#guard.answer(this.#named(call), answer);
  }

  hides(path: string, policies: readonly Policy[]): boolean {
    return policies.some((policy) => policy.hides(path, this.#placeFor('read')));
  }

  screen(call: ToolCall, settings: () => Environment): Screened {
    return screen(call, this.#placeFor(call.action.kind), settings);
  }

  spend(cost: number): void {
    this.#guard.spend(this.#ledger.workspace, cost);
  }

  /** The denial, if there is no money left for another step. */
  overspent(policies: readonly Policy[]): Ruling | undefined {
    return this.#guard.budgets.refuse(policies, this.#ledger.workspace, { calls: 0, spend: 0 });
  }

  /**
   * Makes the receipt of each call that has a result. One that the transcript never got to, because of a crash, comes
   * to the guard again unless its turn is over.
   */
  settle(open: readonly string[], turnOver: boolean): void {
    for (const { call, conversation, decision } of this.#guard.unfinished()) {
      const id = call.slice(this.#named('').length);
      if (conversation !== this.#ledger.id || open.includes(id)) continue;
      const outcome = this.#ledger.outcomeOf(id);
      if (outcome || turnOver) this.#guard.after(call, outcome ?? (decision === 'deny' ? 'denied' : 'stopped'));
    }
  }

  #named(call: string): string {
    return `${this.#ledger.id}/${call}`;
  }
}
