// Reads the codes of system and SQLite errors, and turns disk errors into refusals.
import { messageOf, Refusal, refusals } from '@belay/wire';

export const SQLITE_BUSY = 5;
const SQLITE_FULL = 13;
/** SQLite reports this when it cannot grow the WAL index, which in practice means that the disk is full. */
const SQLITE_IOERR_SHMSIZE = 4874;

/** On Deno an error may have no `errcode`, so these codes are also recognized by SQLite's fixed messages. */
const SQLITE_MESSAGES: ReadonlyMap<string, number> = new Map([
  ['database is locked', SQLITE_BUSY],
  ['database or disk is full', SQLITE_FULL],
]);

export const codeOf = (error: unknown): unknown => (error as { code?: unknown } | undefined)?.code;

/** A system error's code, such as `ECONNREFUSED`, or else its message. */
export const causeOf = (error: unknown): string => String(codeOf(error) ?? messageOf(error));

export const sqliteErrorCode = (error: unknown): number | undefined =>
  (error as { errcode?: number } | undefined)?.errcode ?? SQLITE_MESSAGES.get(messageOf(error));

export function diskRefusal(path: string, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const full = [SQLITE_FULL, SQLITE_IOERR_SHMSIZE, 'ENOSPC', 'EDQUOT'] as unknown[];
  return full.includes(sqliteErrorCode(error) ?? codeOf(error))
    ? refusals.diskFull(path)
    : refusals.storeFailed(path, messageOf(error));
}
