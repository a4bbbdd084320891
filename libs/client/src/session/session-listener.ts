// The events of a session. A subscriber implements only the ones that it needs.
import type { ControlRequest, Entry } from '@belay/conversation';
import type { EngineMessage } from '@belay/wire';
import type { StoreChange } from '../device/device-store.ts';
import type { Ack } from './outbox.ts';

export interface SessionListener {
  /** The session's status, unsent requests, uploads or controls may have changed. */
  changed?(): void;
  /** Discard the earlier entries and start with these. `older` is true if the transcript has entries before them. */
  reset?(entries: readonly Entry[], older: boolean): void;
  /** The next entry of the transcript, or the last entry again because its text has grown. */
  entry?(entry: Entry): void;
  /** The engine did not carry out a request. */
  rejected?(request: ControlRequest, ack: Ack): void;
  /**
   * Something failed and will be retried, such as the `request` that the engine's full disk has deferred, or went ahead
   * only in part, such as a folder without its secrets.
   */
  trouble?(sentence: string, request?: string): void;

  // The remaining events serve drafts and the composer.

  /** A new stream has opened, on which the engine will send its whole state again. */
  streamOpened?(): void;
  /** The session has joined a generation of the controls, and can now write to the engine. */
  joined?(): void;
  otherWindowLeft?(): void;
  /** The keyboard has changed hands, or this window is being hidden or suspended. */
  handingOver?(): void;
  draft?(update: EngineMessage<'draft'>): void;
  /**
   * Takes back a rejected message for the user to see, and returns the changes to store as it leaves the outbox. If no
   * subscriber implements this, the message stays stored for a later window.
   */
  takeBack?(message: ControlRequest<'message'>): StoreChange[];
}
