// What is put in a kept store, for the script that writes one and the test that opens it.
import { join } from 'node:path';

/** An archive for each release, of the folders `engine` and `device`, each a BELAY_HOME, and of `facts.json`. */
export const STORES: string = join(import.meta.dirname, 'stores');

/** Released stores hold these words, so they can be added to but never changed. */
export const KEPT = {
  /** More than a page, so that one is sealed. */
  longReply: `${'A rope runs through the anchor. '.repeat(2_500)}The long reply ends.`,
  /** More than an entry holds, so that it is stored by hash. */
  longMessage: `${'Check the knot. '.repeat(400)}The long message ends.`,
  sentFile: 'Bytes that were sent.\n',
  unsentFile: 'Bytes that were waiting.\n',
  asked: 'echo still waiting',
  queued: 'a queued message',
  unsent: 'an unsent message',
  engineDraft: 'a draft beside the engine',
  deviceDraft: 'a draft on the device',
  deliveredNote: 'a delivered note',
  waitingNote: 'a waiting note',
} as const;

export interface Facts {
  readonly name: string;
  readonly conversation: string;
  /** As `belay export --json` gave them. */
  readonly entries: readonly object[];
}
