// The engine's MCP servers. Turns in one workspace share them, and those that no turn wants any more are ended.
import { createHash } from 'node:crypto';
import { toolEnvironment } from '@belay/workspace';
import type { Turn } from '../agent.ts';
import type { Named } from './roster.ts';
import { Server } from './server.ts';

const IDLE_MS = 30 * 60_000;

interface Held {
  readonly server: Server;
  readonly workspace: string;
  readonly digest: string;
  readonly environment: string;
  /** The conversation that started it. */
  readonly conversation: string;
  readonly turns: Set<Turn>;
  idle?: NodeJS.Timeout;
}

export const digestOf = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');

export class Pool {
  readonly #held = new Set<Held>();

  /** One that was started with this turn's environment (E4), or by its conversation, whose work it may be holding. */
  borrow(named: Named, turn: Turn): Server | undefined {
    const wanted = marksOf(named, turn);
    const held = [...this.#held].find(
      ({ workspace, digest, environment, conversation }) =>
        workspace === wanted.workspace &&
        digest === wanted.digest &&
        (environment === wanted.environment || conversation === wanted.conversation),
    );
    clearTimeout(held?.idle);
    held?.turns.add(turn);
    return held?.server;
  }

  add(named: Named, turn: Turn): Server {
    const server = new Server(named, turn.workspace, turn.settings());
    this.#held.add({ server, ...marksOf(named, turn), turns: new Set([turn]) });
    return server;
  }

  /** Ends the workspace's servers that no turn has borrowed: they were removed or changed, or are being replaced. */
  sweep(workspace: string): void {
    for (const held of this.#held) if (held.workspace === workspace && held.turns.size === 0) this.#end(held);
  }

  giveBack(turn: Turn): void {
    for (const held of this.#held) {
      if (held.turns.delete(turn) && held.turns.size === 0)
        held.idle = setTimeout(() => this.#end(held), IDLE_MS).unref();
    }
  }

  #end(held: Held): void {
    clearTimeout(held.idle);
    this.#held.delete(held);
    held.server.close();
  }
}

function marksOf(named: Named, turn: Turn): Pick<Held, 'workspace' | 'digest' | 'environment' | 'conversation'> {
  const environment = digestOf(Object.entries(toolEnvironment(turn.settings())).sort());
  return { workspace: turn.workspace, digest: digestOf(named), environment, conversation: turn.conversation };
}
