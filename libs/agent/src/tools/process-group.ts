// Ends a whole process group, politely first (E3).
import { setTimeout as sleep } from 'node:timers/promises';

export const GRACE_MS = 1500;
const POLL_MS = 25;

export async function endGroup(pid: number): Promise<void> {
  const deadline = performance.now() + GRACE_MS;
  let alive = signalGroup(pid, 'SIGTERM');
  while (alive && performance.now() < deadline) {
    await sleep(POLL_MS);
    alive = signalGroup(pid, 0);
  }
  if (alive) signalGroup(pid, 'SIGKILL');
}

/** False if nothing in the group is left that this user may signal. */
function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}
