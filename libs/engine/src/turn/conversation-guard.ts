// Applies the guard to one conversation: loads its policies, warns about them, judges calls and completes receipts.
import type { ToolCall } from '@belay/agent';
import type { OpenCall } from '@belay/conversation';
import { type Answer, type Guard, type Policy, policyDigest, type Ruling, warningsOf } from '@belay/guard';
import { type Action, EnvSecrets, type WorkspaceRoots } from '@belay/workspace';
import type { Transcript } from '../conversation/transcript.ts';
import { getWorkspaceRoots } from '../files/workspace-roots.ts';
import type { EngineOptions } from '../options.ts';
import type { ConversationStore } from '../store/conversation-store.ts';

const UNPRICED = "No price is known for this model, so the policy's spending limit does not count its cost.";

type GuardOptions = Pick<EngineOptions, 'guard' | 'store' | 'home' | 'userHome' | 'manual'>;

export class ConversationGuard {
  readonly secrets: EnvSecrets;
  readonly #options: GuardOptions;
  readonly #guard: Guard;
  readonly #store: ConversationStore;
  readonly #transcript: Transcript;
  /** The guard serves every conversation, so it knows a call by this prefix and the agent's id for the call. */
  readonly #callPrefix: string;
  #policies: readonly Policy[] = [];
  #announcedDigest: string | undefined;
  /** True if spending is limited, and the user has not yet been warned about a model with no price. */
  #needsPrice = false;

  constructor(options: GuardOptions, store: ConversationStore, transcript: Transcript) {
    this.secrets = new EnvSecrets(store.workspace, options.userHome);
    this.#options = options;
    this.#guard = options.guard;
    this.#store = store;
    this.#transcript = transcript;
    this.#callPrefix = `${store.id}/`;
  }

  /** Reads the policy files again. The other methods use what was loaded last. */
  async loadPolicies(): Promise<void> {
    this.#policies = await this.#guard.policies(this.#store.workspace);
  }

  get hasPolicy(): boolean {
    return this.#policies.length > 0;
  }

  /** The paths that count as the workspace for an action. An agent may also read the manual without asking. */
  getRoots(kind: Action['kind']): WorkspaceRoots {
    const { manual } = this.#options;
    const roots = getWorkspaceRoots(this.#options, this.#store, kind === 'read' ? 'read' : 'write');
    return kind === 'read' && manual ? { ...roots, added: [...roots.added, manual] } : roots;
  }

  hides(path: string): boolean {
    return this.#policies.some((policy) => policy.hides(path, this.getRoots('read')));
  }

  decide(call: ToolCall): Ruling {
    this.#announcePolicies();
    const { id, tool, subject, action, args = action, ask, asked, own } = call;
    const conversation = { id: this.#store.id, grants: this.#store.grants() };
    const where = { source: 'chat', roots: this.getRoots(action.kind), conversation };
    const what = { tool, args, action, own, asked, ask: ask && { ...ask, subject } };
    return this.#guard.decide({ id: this.#callPrefix + id, ...where, ...what }, this.#policies);
  }

  recordAnswer(call: string, answer: Answer): void {
    this.#guard.answer(this.#callPrefix + call, answer);
  }

  /** Returns a denial if the spending limit leaves nothing for another step. */
  checkBudget(): Ruling | undefined {
    this.#announcePolicies();
    return this.#guard.budgets.refuse(this.#policies, this.#store.workspace, { calls: 0, spend: 0 });
  }

  spend(cost: number): void {
    this.#guard.spend(this.#store.workspace, cost);
  }

  warnIfUnpriced(stepCost: number): void {
    if (stepCost > 0 || !this.#needsPrice) return;
    this.#transcript.append({ kind: 'notice', tone: 'info', sentence: UNPRICED });
    this.#needsPrice = false;
  }

  /**
   * Makes the receipt of each call that has a result. The guard has its own database, so receipts follow what the
   * engine has stored. A call that a crash kept out of the transcript is judged again, unless its turn is over.
   */
  completeReceipts(openCalls: readonly OpenCall[], isTurnOver: boolean): void {
    for (const { call, conversation, decision } of this.#guard.unfinished()) {
      const id = call.slice(this.#callPrefix.length);
      if (conversation !== this.#store.id || openCalls.some((open) => open.id === id)) continue;
      const outcome = this.#store.findResultStatus(id);
      if (outcome || isTurnOver) this.#guard.after(call, outcome ?? (decision === 'deny' ? 'denied' : 'stopped'));
    }
  }

  /** Tells the user once when the policy has changed, is broken, or has a rule that is not enforced. */
  #announcePolicies(): void {
    const policies = this.#policies;
    const transcript = this.#transcript;
    const digest = policyDigest(policies);
    if (digest === this.#announcedDigest) return;
    // A program that was allowed to run may have edited the policy without the guard seeing it.
    if (this.#announcedDigest) transcript.append({ kind: 'notice', tone: 'info', sentence: 'The policy has changed.' });
    for (const sentence of warningsOf(policies)) transcript.append({ kind: 'notice', tone: 'warning', sentence });
    this.#announcedDigest = digest;
    this.#needsPrice = policies.some(({ rules: { velocity } }) => velocity?.enabled && velocity.max_spend_per_window);
  }
}
