// The guard's SQLite tables. To change them, add a migration. Never edit one that has been released.

export const GUARD_MIGRATIONS: readonly string[] = [
  `
  -- Calls that have a decision and no outcome yet. Each belongs to a conversation or to a process.
  CREATE TABLE calls (
    id TEXT PRIMARY KEY, conversation TEXT, holder TEXT, timed INTEGER NOT NULL, decided TEXT NOT NULL
  ) WITHOUT ROWID;

  CREATE TABLE receipts (seq INTEGER PRIMARY KEY, line TEXT NOT NULL);

  -- Running totals, for the machine and for each workspace, so that any window is the difference of two rows.
  CREATE TABLE totals (
    scope TEXT NOT NULL, at INTEGER NOT NULL, calls INTEGER NOT NULL, nanodollars INTEGER NOT NULL,
    PRIMARY KEY (scope, at)
  ) WITHOUT ROWID;
  `,
];
