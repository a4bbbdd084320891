// Accepts connections from ssh bridges in the engine: identifies the user, and keeps their forwarded ssh agent
// reachable across reconnections (E4).
import { hash } from 'node:crypto';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { type Home, makeFolder, parseJson } from '@belay/home';
import type { OpenPipe, Peer } from '@belay/wire';
import * as z from 'zod/mini';
import { framedPipe } from '../framed-pipe.ts';
import { readLine } from '../read-line.ts';

const bridgeHelloSchema = z.object({
  account: z.string(),
  caller: z.string(),
  environment: z.record(z.string(), z.optional(z.string())),
});
/** The JSON line that a bridge sends before any frames. The window cannot forge it. `caller` is a host name. */
export type BridgeHello = z.infer<typeof bridgeHelloSchema>;

/** Hands a new connection to the engine. For an ssh connection, `environment` is that of the login. */
export type AcceptConnection = (peer: Peer, open: OpenPipe, environment?: BridgeHello['environment']) => void;

/** The socket for ssh bridges. Its path is no longer than the main socket's, so it fits the same length limit. */
export const sshSocketPath = (home: Home): string => home.socket.replace(/sock$/, 'ssh');

export class SshAcceptor {
  readonly #home: Home;
  readonly #accept: AcceptConnection;
  /** Maps each device's symlink to the agent sockets of its open connections, oldest first. */
  readonly #agentsBySymlink = new Map<string, string[]>();

  constructor(home: Home, accept: AcceptConnection) {
    this.#home = home;
    this.#accept = accept;
  }

  async accept(socket: Socket): Promise<void> {
    socket.on('error', () => {});
    const hello = parseJson(await readLine(socket), bridgeHelloSchema);
    if (!hello || socket.destroyed) return void socket.destroy();
    const { account, caller, environment } = hello;
    const device = { id: `ssh:${account}:${caller}`, name: `${caller} (ssh as ${account})` };
    const agent = environment.SSH_AUTH_SOCK;
    if (agent) environment.SSH_AUTH_SOCK = this.#linkAgent(agent, device.id, socket);
    this.#accept(
      { via: 'ssh', device, login: { account, caller } },
      (listener) => framedPipe(socket, socket, listener),
      environment,
    );
  }

  /** Recreates the symlinks to ssh agents after their folder was deleted. */
  restoreSymlinks(): void {
    for (const [symlink, agents] of this.#agentsBySymlink) updateSymlink(symlink, agents.at(-1));
  }

  /** sshd gives each connection a new agent socket, so tools get a symlink that points to the device's newest one. */
  #linkAgent(agent: string, device: string, socket: Socket): string {
    const digest = hash('sha256', `${this.#home.root} ${device}`);
    const symlink = join(this.#home.sshAgents, digest.slice(0, 6));
    const agents = this.#agentsBySymlink.get(symlink) ?? [];
    this.#agentsBySymlink.set(symlink, agents);
    agents.push(agent);
    socket.once('close', () => {
      agents.splice(agents.indexOf(agent), 1);
      updateSymlink(symlink, agents.at(-1));
    });
    return updateSymlink(symlink, agent) ? symlink : agent;
  }
}

function updateSymlink(symlink: string, target: string | undefined): boolean {
  if (!target) return false;
  try {
    makeFolder(dirname(symlink));
    rmSync(`${symlink}.new`, { force: true });
    symlinkSync(target, `${symlink}.new`);
    renameSync(`${symlink}.new`, symlink);
    return true;
  } catch {
    // The disk may be full. The agent's own path still works until the next reconnection.
    return false;
  }
}
