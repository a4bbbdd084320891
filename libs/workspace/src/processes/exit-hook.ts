// A shell script that cleans up after this process, however it ends. This is how children die with their parent.
import { type Subprocess, startProcess } from './start.ts';

/**
 * Starts `script` in a session of its own, with `args` as `$1`, `$2` and so on. The script should block on reading its
 * stdin, which the kernel closes when this process ends, even by SIGKILL. Closing `stdin` yourself has the same effect.
 */
export function startExitHook(script: string, args: readonly (string | number)[]): Subprocess {
  // The script is passed in the environment. As an argument, a command's `pkill -f` could match its words.
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}`, LC_ALL: 'C', SCRIPT: script };
  const shellArgs = ['-c', 'exec 2>/dev/null; eval "$SCRIPT"', 'belay-watcher', ...args.map(String)];
  return startProcess({ program: '/bin/sh', args: shellArgs, cwd: '/', env }, { detached: true });
}
