// Whether a move is holding a conversation back (M2). It is never stored, so a restart lets the conversation go on.

export class MovePause {
  /** While `draining`, no turn or call starts. While `frozen`, the turn is suspended and requests must wait too. */
  #state: 'open' | 'draining' | 'frozen' = 'open';
  readonly #waiters = new Set<() => void>();

  get isOpen(): boolean {
    return this.#state === 'open';
  }

  get isFrozen(): boolean {
    return this.#state === 'frozen';
  }

  set(state: 'open' | 'draining' | 'frozen'): void {
    this.#state = state;
    if (state === 'open') for (const wake of this.#waiters) wake();
  }

  /** Resolves when the pause is lifted, or `signal` aborts. */
  whenOpen(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        this.#waiters.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      this.#waiters.add(wake);
      signal.addEventListener('abort', wake);
      if (this.isOpen || signal.aborted) wake();
    });
  }
}
