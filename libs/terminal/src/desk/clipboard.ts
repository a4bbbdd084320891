// Puts text on the clipboard of the desktop that the person is at, in every way that may lead there.
import { spawn } from 'node:child_process';
import type { Tty } from '../tty.ts';

const TIMEOUT_MS = 2_000;

/** A terminal never says whether it obeyed, so neither can this. */
export async function copy(text: string, tty: Tty, environment: NodeJS.ProcessEnv): Promise<void> {
  const { TMUX, SSH_CONNECTION, WAYLAND_DISPLAY, DISPLAY } = environment;
  const feed = (program: string, ...args: string[]): Promise<boolean> =>
    new Promise((resolve) => {
      const child = spawn(program, args, {
        env: environment,
        stdio: ['pipe', 'ignore', 'ignore'],
        timeout: TIMEOUT_MS,
      });
      child.on('error', () => resolve(false)).on('exit', (status) => resolve(status === 0));
      child.stdin.on('error', () => {}).end(text);
    });
  // By default tmux drops a program's OSC 52, and sends its own when asked to.
  const throughTmux = TMUX && (await feed('tmux', 'load-buffer', '-w', '-'));
  if (!throughTmux) tty.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  // Terminal.app and the GNOME terminals ignore OSC 52.
  if (process.platform === 'darwin' && !SSH_CONNECTION) await feed('pbcopy');
  else if (WAYLAND_DISPLAY && (await feed('wl-copy'))) return;
  else if (DISPLAY && !(await feed('xclip', '-selection', 'clipboard'))) await feed('xsel', '--clipboard', '--input');
}
