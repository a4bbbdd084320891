// Hands a file or an address to this desktop's own programs.
import { spawn } from 'node:child_process';
import { dirname } from 'node:path';
import type { Nature } from './nature.ts';

/** An opener that is going to fail does so at once. One that succeeds may stay for as long as the viewer does. */
const FAILS_WITHIN_MS = 700;

/** Resolves with whether there was something to show it with. A program is shown in its folder, and never launched. */
export function display(target: string, nature: Nature, environment: NodeJS.ProcessEnv): Promise<boolean> {
  const [program, args] =
    process.platform === 'darwin'
      ? ['open', [...{ document: [], text: ['-t'], program: ['-R'] }[nature], target]]
      : ['xdg-open', [nature === 'program' ? dirname(target) : target]];
  // With no terminal of its own, a text-mode browser or editor cannot take over the window's.
  const child = spawn(program, args, { env: environment, stdio: 'ignore', detached: true });
  child.unref();
  return new Promise((resolve) => {
    const patience = setTimeout(resolve, FAILS_WITHIN_MS, true).unref();
    const ended = (status: unknown): void => {
      clearTimeout(patience);
      resolve(status === 0);
    };
    child.once('error', ended).once('exit', ended);
  });
}
