// The tables of notes.db, and the conversion of a row to a note. The `tally` table holds the unread count.
import type { Route, StoredNote } from '../note.ts';

export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE notes (
    seq INTEGER PRIMARY KEY,
    box TEXT NOT NULL,
    id TEXT NOT NULL,
    label TEXT NOT NULL,
    written INTEGER NOT NULL,
    reply_to TEXT,
    thread TEXT NOT NULL,
    kind TEXT NOT NULL,
    address TEXT NOT NULL,
    name TEXT NOT NULL,
    proof TEXT,
    sha256 TEXT NOT NULL,
    stored INTEGER,
    unread INTEGER NOT NULL,
    failure TEXT,
    data BLOB NOT NULL,
    UNIQUE (id, box)
  ) STRICT;
  CREATE INDEX by_box ON notes (box);
  CREATE INDEX by_thread ON notes (thread);
  CREATE INDEX unread ON notes (box) WHERE unread;
  CREATE INDEX undelivered ON notes (kind, address) WHERE stored IS NULL;

  -- Counting rows would take longer as the inbox grew.
  CREATE TABLE tally (unread INTEGER NOT NULL) STRICT;
  INSERT INTO tally VALUES (0);
  CREATE TRIGGER tally_insert AFTER INSERT ON notes WHEN new.unread BEGIN UPDATE tally SET unread = unread + 1; END;
  CREATE TRIGGER tally_update AFTER UPDATE OF unread ON notes
    BEGIN UPDATE tally SET unread = unread + new.unread - old.unread; END;

  CREATE TABLE callers (address TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE COLLATE NOCASE) STRICT;`,
];

export interface Row extends Route {
  readonly box: StoredNote['box'];
  readonly id: string;
  readonly label: string;
  readonly written: number;
  readonly reply_to: string | null;
  readonly proof: string | null;
  readonly sha256: string;
  /** The time at which the receiver stored the note. For a note in the inbox, the receiver is this machine. */
  readonly stored: number | null;
  readonly unread: number;
  readonly failure: string | null;
  readonly data: Uint8Array;
}

export function fromRow<Note extends StoredNote>(row: Row): Note {
  const { box, id, label, written, kind, address, name, sha256, stored, data } = row;
  const receipt = stored === null ? undefined : { id, sha256, stored };
  const own = box === 'inbox' ? { proof: row.proof, unread: row.unread === 1 } : { failure: row.failure ?? undefined };
  const route = { kind, address, name };
  return { box, id, label, written, replyTo: row.reply_to ?? undefined, data, route, receipt, ...own } as Note;
}
