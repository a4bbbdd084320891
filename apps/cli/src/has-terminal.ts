// Checks whether this process has a controlling terminal, even if stdin and stdout are redirected.
import { closeSync, openSync } from 'node:fs';

export const TERMINAL = '/dev/tty';

export function hasTerminal(): boolean {
  try {
    closeSync(openSync(TERMINAL, 'r'));
    return true;
  } catch {
    return false;
  }
}
