// Times when text appears on a screen. `Screen.shows` is too imprecise, because it polls and reads all the scrollback.
import type { Screen } from '../../screen.ts';

const DEADLINE_MS = 60_000;

/** The composer's placeholder when it is empty and no turn is running. */
export const IDLE_PROMPT = '? for keys';

/** Returns the `performance.now()` at which the visible rows first matched `wanted`. */
export function waitForScreen(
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
    const check = (): void => {
      seen = visibleText(screen);
      if (!(typeof wanted === 'string' ? seen.includes(wanted) : wanted(seen))) return;
      resolve(performance.now());
      stop();
    };
    const fail = (reason: string): void => {
      stop();
      reject(new Error(`${reason}\nIt should have shown ${wanted}, but showed:\n${seen.trimEnd()}`));
    };
    const listener = screen.terminal.onWriteParsed(check);
    const deadline = setTimeout(
      fail,
      deadlineMs,
      `The window did not show the expected text in ${deadlineMs / 1000} s.`,
    );
    void screen.exited.then(() => fail('The window exited.'));
    check();
  });
}

/** Closes a window as a user would, so that it saves its replica and leaves no draft. */
export async function quit(screen: Screen): Promise<void> {
  screen.type('\x15');
  await waitForScreen(screen, IDLE_PROMPT);
  screen.type('\x04');
  await screen.exited;
}

function visibleText({ terminal }: Screen): string {
  const { active } = terminal.buffer;
  const line = (row: number): string | undefined => active.getLine(active.baseY + row)?.translateToString(true);
  return Array.from({ length: terminal.rows }, (_, row) => line(row)).join('\n');
}
