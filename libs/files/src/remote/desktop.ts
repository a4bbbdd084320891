// Opens a file or URL in the desktop's default application.
import { spawn } from 'node:child_process';
import { dirname } from 'node:path';
import type { FileKind } from './file-kind.ts';

/** An opener that fails does so at once. One that succeeds may keep running until the application closes. */
const FAILURE_WAIT_MS = 700;

/** Resolves with whether an application opened. A program is never launched, only shown in its folder. */
export function openOnDesktop(target: string, kind: FileKind, environment: NodeJS.ProcessEnv): Promise<boolean> {
  const [program, args] =
    process.platform === 'darwin'
      ? ['open', [...{ document: [], text: ['-t'], program: ['-R'] }[kind], target]]
      : ['xdg-open', [kind === 'program' ? dirname(target) : target]];
  // Detached, a text-mode browser or editor has no terminal, so it cannot take over the window's.
  const child = spawn(program, args, { env: environment, stdio: 'ignore', detached: true });
  child.unref();
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, FAILURE_WAIT_MS, true).unref();
    const ended = (status: unknown): void => {
      clearTimeout(timer);
      resolve(status === 0);
    };
    child.once('error', ended).once('exit', ended);
  });
}
