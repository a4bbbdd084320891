// One `session/prompt` request: it waits for a message's turn, or for one that is running, and can cancel it.
import type { Window } from '@belay/client';
import type { TurnEvent } from '@belay/client/headless';
import { final, type Refusal } from '@belay/wire';

/** Some editors cancel a prompt as they quit. The stop waits this long, and is not sent if the editor has gone. */
const QUIT_MS = 250;
/** How long the editor is kept waiting for the engine to confirm a cancellation. */
const CONFIRM_MS = 5_000;

export type StopReason = 'end_turn' | 'cancelled';

export class PromptRun {
  /** The id of the message that it sent, if it sent one. */
  readonly message: string | undefined;
  #window: Window;
  #say: (markdown: string) => void;
  readonly #result = Promise.withResolvers<StopReason>();
  #turn: number | undefined;
  #isCancelled = false;
  #wasQueued = false;
  #wasHeld = false;

  constructor(window: Window, say: (markdown: string) => void, awaits: { message?: string; turn?: number }) {
    this.#window = window;
    this.#say = say;
    this.message = awaits.message;
    this.#turn = awaits.turn;
    // It can be refused while its files are still being copied, before anything waits for it.
    this.#result.promise.catch(() => {});
  }

  get result(): Promise<StopReason> {
    return this.#result.promise;
  }

  get isCancelled(): boolean {
    return this.#isCancelled;
  }

  /** Goes on waiting in the window that has followed the conversation to another machine. */
  moveTo(window: Window, say: (markdown: string) => void): void {
    this.#window = window;
    this.#say = say;
  }

  /** Call with each message's entry. */
  noteStart(message: string, turn: number): void {
    if (message === this.message) this.#turn = turn;
  }

  /** Returns whether this was its turn. The response then tells the editor of a failure. */
  noteEnd({ turn, outcome, sentence = 'The turn failed.' }: TurnEvent<'end'>): boolean {
    if (turn !== this.#turn) return false;
    if (outcome === 'failed' && !this.#isCancelled) this.fail(final('turn-failed', sentence));
    else this.release(outcome === 'done' ? 'end_turn' : 'cancelled');
    return true;
  }

  /** Call when the session changes, to say why a message has not started. */
  checkQueue(): void {
    const { status, transcript } = this.#window.session;
    if (this.#turn !== undefined || this.#isCancelled || !transcript.caughtUp || status.moved) return;
    const queued = status.queue.find(({ id }) => id === this.message);
    const isQueued = queued !== undefined;
    if (isQueued && !queued.steer && !this.#wasQueued)
      this.#say('> Your message is queued, and starts after what is ahead of it.');
    if (isQueued && status.held && !this.#wasHeld) this.#say('> A stop has paused the queue: any message resumes it.');
    if (!isQueued && this.#wasQueued) this.#say('> Another window withdrew or edited the message before it ran.');
    if (isQueued ? status.held : this.#wasQueued) this.release('cancelled');
    [this.#wasQueued, this.#wasHeld] = [isQueued, status.held];
  }

  /** Answers the editor, and leaves the turn as it is. */
  release(reason: StopReason): void {
    this.#result.resolve(this.#isCancelled ? 'cancelled' : reason);
  }

  fail(why: Refusal): void {
    this.#result.reject(why);
  }

  /** Withdraws its message or stops its turn, but never another's. `closed` aborts when the editor leaves. */
  async cancel(closed: AbortSignal): Promise<void> {
    if (this.#isCancelled) return;
    this.#isCancelled = true;
    const { session } = this.#window;
    const { clock } = session.context;
    await new Promise<void>((resolve) => clock.after(QUIT_MS, resolve));
    if (closed.aborted) return;
    // Offline, the stop of a known turn is in the outbox before any later message, so there is nothing to wait for.
    const wait = session.connection || this.#turn === undefined ? CONFIRM_MS : 0;
    const clearTimer = clock.after(wait, () => {
      this.#say('> The engine has not confirmed the stop yet. It is sent when the connection is back.');
      this.release('cancelled');
    });
    this.result.then(clearTimer, clearTimer);
    if (this.#turn === undefined && this.message) {
      await session.request({ kind: 'withdraw', messages: [this.message] });
      await this.#window.until(() => session.unsent.length === 0 && session.transcript.caughtUp);
    }
    if (this.#turn === undefined) this.release('cancelled');
    else if (session.status.turn?.id === this.#turn) await session.stop();
  }
}
