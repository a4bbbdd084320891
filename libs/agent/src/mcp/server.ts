// One MCP server as the agent holds it: started when it is needed, and started again if it has ended.

import type { Environment } from '@belay/home';
import type { Tool as Offer } from '@modelcontextprotocol/client';
import type { LinkOptions, McpConnection } from './link.ts';
import type { Named } from './roster.ts';

export class Server {
  readonly named: Named;
  readonly #closing = new AbortController();
  readonly #options: LinkOptions;
  #link: McpConnection | undefined;
  #opening: Promise<McpConnection> | undefined;
  #openingSince = 0;

  constructor(named: Named, workspace: string, settings: Environment) {
    this.named = named;
    this.#options = { definition: named.definition, workspace, settings, signal: this.#closing.signal };
  }

  /** What it last offered. That outlasts its end, so that the model's tools, and so its prompt cache, stay put. */
  get offers(): readonly Offer[] {
    return this.#link?.offers ?? [];
  }

  /** For how long it has been starting. */
  get waitedMs(): number {
    return this.#opening ? performance.now() - this.#openingSince : 0;
  }

  /** Finds out what it offers now, and whether it is still there. */
  async check(): Promise<void> {
    // The link notes a failure, and `link` then reports it.
    if (!this.#opening && !this.#link?.ending) await this.#link?.refresh().catch(() => {});
  }

  /** A link that works. `onRestart` is told why the last one ended. */
  async link(onRestart: (why: string) => void): Promise<McpConnection> {
    if (this.#opening) return this.#opening;
    if (this.#link && !this.#link.ending) return this.#link;
    if (this.#link?.ending) onRestart(this.#link.ending);
    this.#openingSince = performance.now();
    this.#opening = this.#open();
    return this.#opening;
  }

  close(): void {
    this.#closing.abort();
  }

  async #open(): Promise<McpConnection> {
    try {
      this.#link = await (await import('./link.ts')).McpConnection.open(this.#options);
      return this.#link;
    } catch (error) {
      this.#link = undefined;
      throw error;
    } finally {
      this.#opening = undefined;
    }
  }
}
