// Whether this process has a terminal to ask on, whatever its stdin and stdout are.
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
