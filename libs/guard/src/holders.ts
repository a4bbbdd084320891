// Tells which processes with unfinished calls are still alive. Each holds a lock, which the kernel frees if it dies.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { type Home, isLocked, type Lock, takeLock } from '@belay/home';

export interface Holders {
  /** Takes this process's lock if it is not yet held, and returns the lock's id. */
  mine(): string;
  isAlive(holder: string): boolean;
  /** Returns false if this process never took its lock. */
  release(): boolean;
}

export function holdersIn(home: Home): Holders {
  const name = randomUUID();
  const pathOf = (holder: string): string => home.run(`guard-${encodeURIComponent(holder)}.lock`);
  let lock: Lock | undefined;
  return {
    mine(): string {
      lock ??= takeLock(pathOf(name));
      return name;
    },
    isAlive(holder): boolean {
      if (isLocked(pathOf(holder))) return true;
      rmSync(pathOf(holder), { force: true });
      return false;
    },
    release(): boolean {
      if (!lock) return false;
      lock.release();
      rmSync(pathOf(name), { force: true });
      return true;
    },
  };
}
