// Runs commands on this machine, with the repository's root as the working directory.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { ROOT } from '../../repo-root.ts';

type Argv = readonly [string, ...string[]];

interface ProgramOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly signal?: AbortSignal;
}

/** Runs a command, and resolves with its stdout split at whitespace. */
export async function runForWords([program, ...args]: Argv, options: ProgramOptions = {}): Promise<string[]> {
  const { stdout } = await promisify(execFile)(program, args, { cwd: ROOT, ...options });
  return stdout.match(/\S+/g) ?? [];
}

export function succeeds(argv: Argv, options?: ProgramOptions): Promise<boolean> {
  return runForWords(argv, options).then(
    () => true,
    () => false,
  );
}

/**
 * Runs a command with its output visible. An abort ends the whole process group and waits for the exit, so that the
 * command creates nothing after the clean-up.
 */
export async function runVisibly([program, ...args]: Argv, { env, signal }: ProgramOptions): Promise<void> {
  signal?.throwIfAborted();
  const child = spawn(program, args, { cwd: ROOT, env, stdio: ['ignore', 'inherit', 'inherit'], detached: true });
  const end = (): void => void (child.pid && process.kill(-child.pid, 'SIGTERM'));
  signal?.addEventListener('abort', end);
  const [status] = await once(child, 'exit').finally(() => signal?.removeEventListener('abort', end));
  signal?.throwIfAborted();
  if (status !== 0) throw new Error(`\`${program} ${args[0]}\` failed.`);
}
