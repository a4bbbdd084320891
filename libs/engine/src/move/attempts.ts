// The moves that are under way at this engine. A conversation has one at a time, whether it is leaving or arriving.
import { moveRefusals, type Stream } from '@belay/wire';
import type { PeerConnection } from '../rpc/peer-connection.ts';

interface Attempt {
  readonly move: string;
  readonly caller: PeerConnection;
  readonly stream: Pick<Stream, 'end'>;
}

export class MoveAttempts {
  readonly #running = new Map<string, Attempt>();

  /** Throws a refusal that can be retried if the conversation has another attempt. */
  async run<T>(conversation: string, attempt: Attempt, work: () => Promise<T>): Promise<T> {
    const other = this.#running.get(conversation);
    // Its mover may have died behind a half-open connection.
    other?.caller.probe();
    if (other) throw moveRefusals.paused();
    this.#running.set(conversation, attempt);
    try {
      return await attempt.caller.withHeartbeat(work);
    } finally {
      this.#running.delete(conversation);
    }
  }

  has(conversation: string): boolean {
    return this.#running.has(conversation);
  }

  cancel(conversation: string, move: string): void {
    const attempt = this.#running.get(conversation);
    if (attempt?.move === move) attempt.stream.end(moveRefusals.cancelled());
  }
}
