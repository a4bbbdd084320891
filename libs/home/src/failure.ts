// The sentence for when a disk says no.
import { messageOf, Refusal, refusals } from '@belay/wire';

export const SQLITE_BUSY = 5;
const SQLITE_FULL = 13;
/** What SQLite reports when it cannot grow a WAL's index, which in practice is a full disk too. */
const SQLITE_IOERR_SHMSIZE = 4874;

/** Deno's errors can come with no `errcode`. These are SQLite's own fixed words for each. */
const SQLITE_MESSAGES: ReadonlyMap<string, number> = new Map([
  ['database is locked', SQLITE_BUSY],
  ['database or disk is full', SQLITE_FULL],
]);

export const codeOf = (error: unknown): unknown => (error as { code?: unknown } | undefined)?.code;

/** A system error's code, such as `ECONNREFUSED`, or else its message. */
export const causeOf = (error: unknown): string => String(codeOf(error) ?? messageOf(error));

export const sqliteCodeOf = (error: unknown): number | undefined =>
  (error as { errcode?: number } | undefined)?.errcode ?? SQLITE_MESSAGES.get(messageOf(error));

export function diskRefusal(path: string, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const full = [SQLITE_FULL, SQLITE_IOERR_SHMSIZE, 'ENOSPC', 'EDQUOT'] as unknown[];
  return full.includes(sqliteCodeOf(error) ?? codeOf(error))
    ? refusals.diskFull(path)
    : refusals.storeFailed(path, messageOf(error));
}
