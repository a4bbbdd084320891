// Records the workspace and opens the sandbox while the model thinks, so that its command need not wait for either.
// Nothing here is relied on: a command checks both again when it starts, and reports whatever has failed.
import type { Turn } from '@belay/agent';
import { Alarm } from '@belay/wire';
import type { TurnContext } from './turn-context.ts';

/** By this time the request has been sent. A model that answers sooner leaves no time to gain. */
const DELAY_MS = 100;

export class CommandPreparation {
  readonly #context: Pick<TurnContext, 'hooks' | 'sandbox'>;
  readonly #turn: Turn;
  readonly #timer: Alarm;
  readonly #ended = new AbortController();
  #opening: Promise<void> | undefined;
  #running: Promise<void> | undefined;

  constructor(context: Pick<TurnContext, 'clock' | 'hooks' | 'sandbox'>, turn: Turn) {
    this.#context = context;
    this.#turn = turn;
    this.#timer = new Alarm(context.clock, () => {
      this.#running ??= this.#prepare().finally(() => (this.#running = undefined));
    });
  }

  schedule(): void {
    if (!this.#ended.signal.aborted) this.#timer.set(DELAY_MS);
  }

  /** Call this when the model has answered. Work that has begun goes on. */
  unschedule(): void {
    this.#timer.clear();
  }

  /**
   * Closes the sandbox if it was opened for nothing. The recording is stopped but not waited for, because it may be
   * queued behind another conversation's.
   */
  async end(): Promise<void> {
    this.unschedule();
    this.#ended.abort();
    if (!this.#opening) return;
    await this.#opening;
    this.#context.sandbox.closeIfUnused();
  }

  async #prepare(): Promise<void> {
    const { hooks, sandbox } = this.#context;
    const signal = AbortSignal.any([this.#turn.signal, this.#ended.signal]);
    if (signal.aborted) return;
    this.#opening = sandbox.openAhead().catch(() => {});
    await Promise.allSettled([this.#opening, ...hooks.map((hook) => hook.prepareChange?.(this.#turn, signal))]);
    if (!signal.aborted) await sandbox.scanAhead(this.#turn).catch(() => {});
  }
}
