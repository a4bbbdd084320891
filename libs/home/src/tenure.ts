// One engine to a BELAY_HOME, even when several machines share the folder.
import { rmSync, statSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { refusals } from '@belay/wire';
import * as z from 'zod/mini';
import type { Home } from './home.ts';
import { isLocked, type Lock, takeLock } from './lock.ts';
import { readRecord, writeRecord } from './private-file.ts';

/** Some network file systems keep locks to each machine, so the holder also keeps a file fresh. */
const RENEW_MS = 30_000;
const LAPSE_MS = 3 * RENEW_MS;

export const engineLock = (home: Home): string => home.run('engine.lock');

/** Undefined when another engine on this machine has it. */
export function takeTenure(home: Home): Lock | undefined {
  refuseIfHeldElsewhere(home);
  const lock = takeLock(engineLock(home));
  if (!lock) return undefined;
  const record = home.run('holder.json');
  let signed: string | undefined;
  const sign = (): void => {
    try {
      writeRecord(record, { host: hostname() });
      signed = hostname();
    } catch {
      // A full disk must not keep the engine from showing what is stored.
    }
  };
  const renew = (): void => {
    try {
      // A Mac takes its name from the network that it is on.
      if (signed === hostname()) utimesSync(record, new Date(), new Date());
      else sign();
    } catch {
      sign();
    }
  };
  sign();
  const timer = setInterval(renew, RENEW_MS);
  return {
    release: (): void => {
      clearInterval(timer);
      rmSync(record, { force: true });
      lock.release();
    },
  };
}

export const isHeld = (home: Home): boolean => isLocked(engineLock(home));

export function refuseIfHeldElsewhere(home: Home): void {
  const record = home.run('holder.json');
  const host = readRecord(record, z.object({ host: z.string() }))?.host;
  if (host === undefined || host === hostname()) return;
  const age = Date.now() - (statSync(record, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (age < LAPSE_MS || isHeld(home)) throw refusals.heldElsewhere(home.root, host);
}
