// Where one model call ends and the next begins, in the transcript and in the agent's history.
import type { Usage } from '@belay/agent';
import type { Transcript } from '../conversation/transcript.ts';
import type { Ledger } from '../store/ledger.ts';

export class Steps {
  readonly #transcript: Transcript;
  readonly #ledger: Ledger;

  constructor(transcript: Transcript, ledger: Ledger) {
    this.#transcript = transcript;
    this.#ledger = ledger;
  }

  /** An outside agent has no `data` to keep, and may not know its usage. */
  finish(data: unknown, usage: Usage | undefined): void {
    const { model, provenModel } = this.#transcript.status;
    this.#transcript.commit(() => {
      if (data !== undefined) this.#ledger.remember({ kind: 'step', data });
      const spent = this.#transcript.status.usage?.cost ?? 0;
      if (usage) this.#transcript.set({ usage: { ...usage, cost: spent + usage.cost } });
      if (model !== provenModel) this.#transcript.set({ provenModel: model });
      this.#next();
    });
  }

  /** Marks what streamed since the last step as cut. The model is reminded of it, unless it is to start again. */
  cut(then: 'remember' | 'forget'): void {
    const transcript = this.#transcript;
    transcript.commit(() => {
      const step = transcript.status.turn?.step ?? transcript.nextId;
      const replies = transcript.since(step).filter((entry) => entry.kind === 'reply');
      const last = replies.at(-1);
      if (!last) return;
      transcript.append({ kind: 'cut', reply: last.continues ?? last.id });
      const text = replies.map((reply) => (reply.thought ? '' : reply.text)).join('');
      if (text && then === 'remember') this.#ledger.remember({ kind: 'cut', text });
      this.#next();
    });
  }

  #next(): void {
    const { turn } = this.#transcript.status;
    if (turn) this.#transcript.set({ turn: { ...turn, step: this.#transcript.nextId } });
    this.#transcript.endStream();
  }
}
