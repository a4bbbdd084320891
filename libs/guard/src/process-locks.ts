// Tells which processes with unfinished calls are still alive. Each holds a lock, which the kernel frees if it dies.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { type Home, isLocked, type Lock, takeLock } from '@belay/home';

export interface ProcessLocks {
  /** Takes this process's lock if it is not yet held, and returns the lock's id. */
  mine(): string;
  isAlive(id: string): boolean;
  /** Returns false if this process never took its lock. */
  release(): boolean;
}

export function createProcessLocks(home: Home): ProcessLocks {
  const ownId = randomUUID();
  const lockPath = (id: string): string => home.run(`guard-${encodeURIComponent(id)}.lock`);
  let lock: Lock | undefined;
  return {
    mine(): string {
      lock ??= takeLock(lockPath(ownId));
      return ownId;
    },
    isAlive(id): boolean {
      if (isLocked(lockPath(id))) return true;
      rmSync(lockPath(id), { force: true });
      return false;
    },
    release(): boolean {
      if (!lock) return false;
      lock.release();
      rmSync(lockPath(ownId), { force: true });
      return true;
    },
  };
}
