// Puts a window on the terminal, until the person closes it.
import { mentions, ViewModel, type WindowOptions } from '@belay/client';
import { diskFiles, SqliteDeviceStore } from '@belay/files';
import { type Home, stayCompact } from '@belay/home';
import type { TerminalOptions } from '@belay/terminal';
import { final } from '@belay/wire';
import { count, remark } from './output.ts';

/** Once the start is over, and its bytecode has been kept. */
const COMPACT_AFTER_MS = 5_000;

export const isTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

export function needsTerminal(): void {
  if (!isTerminal()) throw final('usage', 'A window needs a terminal: in a script, use `belay chat --once TEXT`.');
}

/** Resolves with the exit status. */
export async function showWindow(
  home: Home,
  options: Omit<WindowOptions, 'shelf'> & Pick<TerminalOptions, 'share'>,
  banner?: string,
): Promise<number> {
  needsTerminal();
  setTimeout(stayCompact, COMPACT_AFTER_MS).unref();
  const shelf = new SqliteDeviceStore(home);
  const files = diskFiles(home);
  try {
    const [model, { runTerminal, KEY_GUIDE }] = await Promise.all([
      ViewModel.open({ ...options, shelf, files, viewer: files.viewer }),
      import('@belay/terminal'),
    ]);
    model.keys = KEY_GUIDE;
    try {
      await runTerminal(model, { share: options.share, banner });
    } finally {
      await model.window.close();
      await files.spool.sweep((copy) => mentions(shelf, copy));
    }
    const { ended, pending, turn, question } = model.view;
    const unsent = pending.filter(({ state }) => state === 'waiting to send').length;
    if (ended?.sentence) remark(ended.sentence);
    else if (turn)
      remark(`${question ? 'The question will wait' : 'The turn goes on'}: the same command comes back to it.`);
    const { state } = model.window.link;
    if (state.state === 'ended' && state.why?.code === 'removed') {
      if (unsent > 0 || model.view.draft) remark("What you had not yet sent will be in this device's next window.");
    } else if (unsent > 0)
      remark(`${count(unsent, 'message')} waiting to send will go from this device's next window.`);
    return ended?.sentence ? 1 : 0;
  } finally {
    shelf.close();
  }
}
