// Keeps the machine from going to sleep by itself. Closing a laptop's lid still puts it to sleep.
import { startExitHook } from './exit-hook.ts';

/**
 * Each program holds its lock while `cat` runs, which is until the engine lets go or dies. A remote login is often not
 * allowed to block sleep, but can still keep the machine from counting as idle.
 */
const SCRIPT = `PATH=$1
inhibit() { systemd-inhibit --what="$1" --who=belay --why='An agent is working' /bin/cat; }
/usr/bin/caffeinate -i -s /bin/cat || inhibit idle:sleep || inhibit idle`;

/** Returns a function that lets the machine sleep again. It does nothing on a machine with neither program. */
export function keepAwake(path: string): () => void {
  const { stdin } = startExitHook(SCRIPT, [path]).on('error', () => {});
  return () => void stdin?.end();
}
