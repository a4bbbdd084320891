// Times when text appears on a screen. `Screen.shows` is too imprecise, because it polls and reads all the scrollback.
import type { Screen } from '../screen.ts';

const DEADLINE_MS = 60_000;

/** The composer's placeholder when it is empty and no turn is running. */
export const AT_REST = '? for keys';

/** Returns the `performance.now()` at which the visible rows first matched `wanted`. */
export function sight(
  screen: Screen,
  wanted: string | ((visible: string) => boolean),
  deadlineMs: number = DEADLINE_MS,
): Promise<number> {
  return new Promise((resolve, reject) => {
    let seen = '';
    const stop = (): void => {
      clearTimeout(deadline);
      listener.dispose();
    };
    const look = (): void => {
      seen = visibleText(screen);
      if (!(typeof wanted === 'string' ? seen.includes(wanted) : wanted(seen))) return;
      resolve(performance.now());
      stop();
    };
    const giveUp = (why: string): void => {
      stop();
      reject(new Error(`${why}\nIt was to show ${wanted}, and showed:\n${seen.trimEnd()}`));
    };
    const listener = screen.terminal.onWriteParsed(look);
    const deadline = setTimeout(giveUp, deadlineMs, `Its window did not get there in ${deadlineMs / 1000} s.`);
    void screen.exited.then(() => giveUp('Its window exited.'));
    look();
  });
}

/** Closes a window as a user would, so that it saves its replica and leaves no draft. */
export async function quit(screen: Screen): Promise<void> {
  screen.type('\x15');
  await sight(screen, AT_REST);
  screen.type('\x04');
  await screen.exited;
}

function visibleText({ terminal }: Screen): string {
  const { active } = terminal.buffer;
  const line = (row: number): string | undefined => active.getLine(active.baseY + row)?.translateToString(true);
  return Array.from({ length: terminal.rows }, (_, row) => line(row)).join('\n');
}
