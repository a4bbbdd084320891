// Accepts connections from ssh bridges in the engine: identifies the user, and keeps their forwarded ssh agent
// reachable across reconnections (E4).
import { hash } from 'node:crypto';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import type { Home } from '@belay/home';
import { parseJson } from '@belay/home';
import type { OpenPipe, Peer } from '@belay/wire';
import * as z from 'zod/mini';
import { framedPair } from '../framed-pipe.ts';
import { nextLine } from '../read-line.ts';

const introductionSchema = z.object({
  account: z.string(),
  caller: z.string(),
  environment: z.record(z.string(), z.optional(z.string())),
});
/**
 * The JSON line that a bridge sends before any frames. The window cannot forge it. `caller` is the window's host name.
 */
export type Introduction = z.infer<typeof introductionSchema>;

/** Hands a new connection to the engine. For an ssh connection, `environment` is that of the login. */
export type Admit = (peer: Peer, open: OpenPipe, environment?: Introduction['environment']) => void;

/** The socket for ssh bridges. Its path is no longer than the main socket's, so it fits the same length limit. */
export const sshSocket = (home: Home): string => home.socket.replace(/sock$/, 'ssh');

export class SshDoor {
  readonly #home: Home;
  readonly #admit: Admit;
  /** Maps each device's symlink to the agent sockets of its open connections, oldest first. */
  readonly #agents = new Map<string, string[]>();

  constructor(home: Home, admit: Admit) {
    this.#home = home;
    this.#admit = admit;
  }

  async enter(socket: Socket): Promise<void> {
    socket.on('error', () => {});
    const introduction = parseJson(await nextLine(socket), introductionSchema);
    if (!introduction || socket.destroyed) return void socket.destroy();
    const { account, caller, environment } = introduction;
    const device = { id: `ssh:${account}:${caller}`, name: `${caller} (ssh as ${account})` };
    const agent = environment.SSH_AUTH_SOCK;
    if (agent) environment.SSH_AUTH_SOCK = this.#standIn(agent, device.id, socket);
    this.#admit(
      { via: 'ssh', device, login: { account, caller } },
      (listener) => framedPair(socket, socket, listener),
      environment,
    );
  }

  /** Recreates the symlinks to ssh agents after their folder was deleted. */
  relink(): void {
    for (const [link, agents] of this.#agents) point(link, agents.at(-1));
  }

  /** sshd gives each connection a new agent socket, so tools get a symlink that points to the device's newest one. */
  #standIn(agent: string, device: string, socket: Socket): string {
    const digest = hash('sha256', `${this.#home.root} ${device}`);
    const link = join(dirname(this.#home.socket), `auth.${digest.slice(0, 6)}`);
    const agents = this.#agents.get(link) ?? [];
    this.#agents.set(link, agents);
    agents.push(agent);
    socket.once('close', () => {
      agents.splice(agents.indexOf(agent), 1);
      point(link, agents.at(-1));
    });
    return point(link, agent) ? link : agent;
  }
}

function point(link: string, target: string | undefined): boolean {
  if (!target) return false;
  try {
    rmSync(`${link}.new`, { force: true });
    symlinkSync(target, `${link}.new`);
    renameSync(`${link}.new`, link);
    return true;
  } catch {
    // The disk may be full. The agent's own path still works until the next reconnection.
    return false;
  }
}
