// Runs belay on the pinned Deno, and stands in for it: a Node this old cannot replace itself with another program.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Home } from '@belay/home/home';
import { DENO_FOLDER } from '@belay/network/npm-pins';
import { DENO_FLAGS } from '@belay/transports/local';
import { hostingRefusals, messageOf, Refusal } from '@belay/wire';
import { startExitHook } from '@belay/workspace/processes';
import { hasTerminal } from '../has-terminal.ts';

/** SIGKILL cannot be forwarded, so an exit hook kills Deno (`$1`) if this process dies first. */
const EXIT_HOOK = 'read -r _ || kill -s KILL "$1"';

export async function runOnDeno(args: readonly string[], script: string): Promise<void> {
  try {
    const home = new Home(process.env);
    const deno = join(home.root, 'programs', DENO_FOLDER, 'deno');
    if (!existsSync(deno)) await (await import('./bring-deno.ts')).bringDeno(home.prepare(), deno);
    await standIn(deno, [...DENO_FLAGS, script, ...args]);
  } catch (error) {
    const why = error instanceof Refusal ? error : hostingRefusals.noDeno(process.versions.node, messageOf(error));
    console.error(why.message);
    process.exitCode = 1;
  }
}

async function standIn(program: string, args: readonly string[]): Promise<void> {
  // A terminal signals its whole job, so there its keys are not passed on. Elsewhere a signal comes only through us.
  const atTerminal = hasTerminal();
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: '1' };
  const child = spawn(program, args, { env, stdio: 'inherit', detached: !atTerminal });
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  for (const signal of ['SIGINT', 'SIGQUIT'] as const) process.on(signal, () => atTerminal || child.kill(signal));
  await once(child, 'spawn');
  const exitHook = startExitHook(EXIT_HOOK, [String(child.pid)]);
  const [status, signal] = await once(child, 'exit');
  exitHook.kill('SIGKILL');
  process.exitCode = status ?? 1;
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
}
