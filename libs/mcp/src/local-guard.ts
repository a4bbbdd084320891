// Applies the guard to another agent's tool calls, in a process that can open its stores.
import type { Answer, Guard, GuardedCall, HookFinding, Outcome, Policy, Ruling } from '@belay/guard';
import type { Environment } from '@belay/home';
import { messageOf } from '@belay/wire';
import type { WorkspaceRoots } from '@belay/workspace';
import { denyUnjudged, type ExternalCall, type ExternalGuard } from './external-guard.ts';

/** What a policy's hook needs. The grants say whether the user has approved a workspace's. */
export interface HookSupport {
  readSettings(): Environment;
  readGrants(): Promise<readonly string[]>;
}

export class LocalGuard implements ExternalGuard {
  readonly #guard: Guard;
  readonly #roots: WorkspaceRoots;
  readonly #hooks: HookSupport;
  /** A call is judged again after its answer, but its hooks run once. */
  readonly #findings = new WeakMap<ExternalCall, HookFinding | undefined>();
  readonly #source: string;
  readonly #log: (sentence: string) => void;

  constructor(
    guard: Guard,
    roots: WorkspaceRoots,
    source: string,
    log: (sentence: string) => void,
    hooks: HookSupport,
  ) {
    this.#hooks = hooks;
    this.#guard = guard;
    this.#roots = roots;
    this.#source = source;
    this.#log = log;
  }

  loadPolicies(): Promise<readonly Policy[]> {
    return this.#guard.policies(this.#roots.workspace);
  }

  async before(external: ExternalCall, answer?: Answer): Promise<Ruling> {
    const call = { ...external, source: this.#source, roots: this.#roots };
    try {
      if (answer) this.#guard.answer(call.id, answer);
      const policies = await this.loadPolicies();
      if (!this.#findings.has(external)) this.#findings.set(external, await this.#runHooks(call, policies));
      return this.#guard.decide({ ...call, hook: this.#findings.get(external) }, policies);
    } catch (error) {
      return denyUnjudged(error);
    }
  }

  async #runHooks(call: GuardedCall, policies: readonly Policy[]): Promise<HookFinding | undefined> {
    const hooks = policies.flatMap((policy) => policy.hooks);
    const isWanted = hooks.some(({ origin }) => origin === 'policy');
    if (!isWanted || this.#guard.evaluate(call, policies).decision === 'deny') return undefined;
    const { runPolicyHooks } = await import('@belay/guard/hooks');
    return runPolicyHooks(call, hooks, this.#hooks.readSettings(), this.#hooks.readGrants);
  }

  spend(cost: number): void {
    this.#guard.spend(this.#roots.workspace, cost);
  }

  after(id: string, outcome: Outcome): void {
    try {
      this.#guard.after(id, outcome);
    } catch (error) {
      this.#log(messageOf(error));
    }
  }
}
