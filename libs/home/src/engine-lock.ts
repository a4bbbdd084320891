// The lock that allows only one engine per BELAY_HOME, even when several machines share the folder.
import { rmSync, statSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { refusals } from '@belay/wire';
import * as z from 'zod/mini';
import type { Home } from './home.ts';
import { readRecord, writeRecord } from './json.ts';
import { isLocked, type Lock, takeLock } from './lock.ts';

/** Some network file systems do not share locks between machines, so the holder also keeps touching `holder.json`. */
const RENEW_MS = 30_000;
const EXPIRY_MS = 3 * RENEW_MS;

export const engineLockPath = (home: Home): string => home.run('engine.lock');

/** Undefined if another engine on this machine holds the lock. Throws if an engine on another machine does. */
export function takeEngineLock(home: Home): Lock | undefined {
  refuseIfHeldElsewhere(home);
  const lock = takeLock(engineLockPath(home));
  if (!lock) return undefined;
  const holderFile = home.run('holder.json');
  let recordedHost: string | undefined;
  const recordHost = (): void => {
    try {
      writeRecord(holderFile, { host: hostname() });
      recordedHost = hostname();
    } catch {
      // A full disk must not stop the engine from serving stored conversations.
    }
  };
  const renew = (): void => {
    try {
      // The host name can change: macOS derives it from the current network.
      if (recordedHost === hostname()) utimesSync(holderFile, new Date(), new Date());
      else recordHost();
    } catch {
      recordHost();
    }
  };
  recordHost();
  const timer = setInterval(renew, RENEW_MS);
  return {
    release: (): void => {
      clearInterval(timer);
      rmSync(holderFile, { force: true });
      lock.release();
    },
  };
}

export const isHeld = (home: Home): boolean => isLocked(engineLockPath(home));

export function refuseIfHeldElsewhere(home: Home): void {
  const holderFile = home.run('holder.json');
  const host = readRecord(holderFile, z.object({ host: z.string() }))?.host;
  if (host === undefined || host === hostname()) return;
  const age = Date.now() - (statSync(holderFile, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (age < EXPIRY_MS || isHeld(home)) throw refusals.heldElsewhere(home.root, host);
}
