// Times what appears on a screen. `Screen.shows` polls and reads all the scrollback, which would blur a timing.
import type { Screen } from '../screen.ts';

const DEADLINE_MS = 30_000;

/** The composer's words when it is empty and no turn is running. */
export const AT_REST = '? for keys';

/** Resolves with the `performance.now()` at which the visible rows first had what is wanted. */
export function sight(screen: Screen, wanted: string | ((visible: string) => boolean)): Promise<number> {
  return new Promise((resolve, reject) => {
    const look = (): void => {
      const visible = visibleText(screen);
      if (!(typeof wanted === 'string' ? visible.includes(wanted) : wanted(visible))) return;
      resolve(performance.now());
      clearTimeout(deadline);
      listener.dispose();
    };
    const listener = screen.terminal.onWriteParsed(look);
    const deadline = setTimeout(() => {
      listener.dispose();
      reject(new Error(`Gave up waiting for ${wanted} on:\n${visibleText(screen)}`));
    }, DEADLINE_MS);
    look();
  });
}

/** Closes a window as a person would, so that it leaves its replica and no draft. */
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
