// Finds the Docker engine for a run: the one that the `docker` command uses, or else a private daemon.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from '../../repo-root.ts';
import { runForWords, runVisibly, succeeds } from './commands.ts';

const POLL_MS = 100;

export interface Docker {
  /** The environment that points both the `docker` command and testcontainers at this engine. */
  readonly env: NodeJS.ProcessEnv;
  readonly hasRegistry: boolean;
  close(): Promise<void>;
}

export async function findDocker(scratch: string, signal: AbortSignal): Promise<Docker> {
  if (await succeeds(['docker', 'version'], { signal })) return useCurrentContext();
  const { DOCKER_HOST } = process.env;
  if (DOCKER_HOST) throw new Error(`No Docker engine answers at ${DOCKER_HOST}: start it, or unset DOCKER_HOST.`);
  const debian = existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
  if (!debian || process.getuid?.() !== 0) {
    throw new Error(
      `No Docker engine answers, and a private one needs ${debian ? 'root' : 'root on Debian'}: ` +
        'start Docker, and check that `docker version` works for this user.',
    );
  }
  await runVisibly(['sh', 'tools/install-docker.sh'], { signal });
  return startPrivate(join(scratch, 'docker.sock'), signal);
}

/** Sets DOCKER_HOST, because testcontainers ignores the Docker contexts that Colima and Docker Desktop rely on. */
async function useCurrentContext(): Promise<Docker> {
  const [host] = await runForWords(['docker', 'context', 'inspect', '--format', '{{.Endpoints.docker.Host}}']);
  return { env: { DOCKER_HOST: host, ...process.env }, hasRegistry: true, close: async () => {} };
}

/** The daemon exits when its stdin closes, even if this process is killed. It is detached, so it gets no Ctrl-C. */
async function startPrivate(socket: string, signal: AbortSignal): Promise<Docker> {
  const env = { ...process.env, DOCKER_HOST: `unix://${socket}`, DOCKER_CONTEXT: undefined };
  const script = join(ROOT, 'tools', 'private-docker.sh');
  const daemon = spawn('sh', [script, socket], { stdio: ['pipe', 'inherit', 'inherit'], detached: true });
  const exited = once(daemon, 'exit');
  while (!(existsSync(socket) && (await succeeds(['docker', 'version'], { env })))) {
    if (signal.aborted && daemon.pid && daemon.exitCode === null) process.kill(-daemon.pid, 'SIGKILL');
    if (await Promise.race([exited, sleep(POLL_MS)])) {
      throw new Error('The private Docker daemon did not start: it needs a kernel that lets root make namespaces.');
    }
  }
  return {
    env,
    hasRegistry: false,
    async close(): Promise<void> {
      daemon.stdin.end();
      await exited;
    },
  };
}
