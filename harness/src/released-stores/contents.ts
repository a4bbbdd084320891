// The contents of each archived store, shared by the script that writes an archive and the test that opens it.
import { join } from 'node:path';

/** Holds one archive per release. Each has `facts.json` and two BELAY_HOME folders, `engine` and `device`. */
export const ARCHIVES: string = join(import.meta.dirname, 'archives');

/** Released archives contain these strings. Add new ones freely, but never change an existing one. */
export const CONTENTS = {
  /** Longer than a transcript page, so that the store has a sealed page. */
  longReply: `${'A rope runs through the anchor. '.repeat(2_500)}The long reply ends.`,
  /** Too long to fit in an entry, so that it is stored separately by hash. */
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
  planStep: 'Choose a knot',
  comment: 'a comment that was not sent',
} as const;

export interface Facts {
  readonly name: string;
  readonly conversation: string;
  /** The output of `belay export --json` when the archive was written. */
  readonly entries: readonly object[];
  /** From 0.2.0 on, an archive also has the folder `task`, which is a user's whole home. */
  readonly task?: TaskFacts;
}

export interface TaskFacts {
  readonly conversation: string;
  /** The exported entries of the conversation and of its sub-agent, by id. */
  readonly transcripts: Readonly<Record<string, readonly object[]>>;
}
