// Tells the person, once, when the policy changes, is broken, or has a rule that is not enforced.
import { type Policy, policyDigest, warningsOf } from '@belay/guard';
import type { Transcript } from '../conversation/transcript.ts';

const UNPRICED = 'No price is known for this model, so rules.velocity.max_spend_per_window does not count its cost.';

export class PolicyNotices {
  readonly #transcript: Transcript;
  #digest: string | undefined;
  /** There is a limit on spend, and nothing has yet been said about a model that escapes it. */
  #needsPrice = false;

  constructor(transcript: Transcript) {
    this.#transcript = transcript;
  }

  review(policies: readonly Policy[]): void {
    const digest = policyDigest(policies);
    if (digest === this.#digest) return;
    const transcript = this.#transcript;
    // A program that was allowed to run may have done it, out of the guard's sight.
    const changed = 'The policy has changed.';
    if (this.#digest) transcript.append({ kind: 'notice', tone: 'info', sentence: changed });
    for (const sentence of warningsOf(policies)) transcript.append({ kind: 'notice', tone: 'warning', sentence });
    this.#digest = digest;
    this.#needsPrice = policies.some(({ rules: { velocity } }) => velocity?.enabled && velocity.max_spend_per_window);
  }

  stepCost(cost: number): void {
    if (cost > 0 || !this.#needsPrice) return;
    this.#transcript.append({ kind: 'notice', tone: 'info', sentence: UNPRICED });
    this.#needsPrice = false;
  }
}
