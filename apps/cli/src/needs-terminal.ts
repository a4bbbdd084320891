// Checks that a window can open, without loading one.
import { final } from '@belay/wire';

export const isTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

export function needsTerminal(): void {
  if (!isTerminal()) throw final('usage', 'A window needs a terminal: in a script, use `belay chat --once TEXT`.');
}
