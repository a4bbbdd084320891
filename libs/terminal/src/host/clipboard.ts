// Copies text to the clipboard of the user's desktop, by every route that may reach it.
import { spawn } from 'node:child_process';
import type { Tty } from '../tty/tty.ts';

const TIMEOUT_MS = 2_000;

/** A terminal never confirms a copy, so this cannot report a failure. */
export async function copy(text: string, tty: Tty): Promise<void> {
  const { TMUX, SSH_CONNECTION, WAYLAND_DISPLAY, DISPLAY } = process.env;
  const pipeTo = (program: string, ...args: string[]): Promise<boolean> =>
    new Promise((resolve) => {
      const child = spawn(program, args, {
        stdio: ['pipe', 'ignore', 'ignore'],
        timeout: TIMEOUT_MS,
      });
      child.on('error', () => resolve(false)).on('exit', (status) => resolve(status === 0));
      child.stdin.on('error', () => {}).end(text);
    });
  // By default tmux drops a program's OSC 52, but `load-buffer -w` makes tmux send its own.
  const throughTmux = TMUX && (await pipeTo('tmux', 'load-buffer', '-w', '-'));
  if (!throughTmux) tty.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  // Terminal.app and the GNOME terminals ignore OSC 52.
  if (process.platform === 'darwin' && !SSH_CONNECTION) await pipeTo('pbcopy');
  else if (WAYLAND_DISPLAY && (await pipeTo('wl-copy'))) return;
  else if (DISPLAY && !(await pipeTo('xclip', '-selection', 'clipboard')))
    await pipeTo('xsel', '--clipboard', '--input');
}
