// An agent's process, and the protocol's connection to it.
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import type { OutsideTurn } from '@belay/agent';
import { redactStream } from '@belay/workspace';
import { lastErrorLine, parseJsonLine, StdioServer } from '@belay/workspace/processes';
import type { Program } from './catalogue.ts';

/** Its group is killed before this. A daemon that it left behind could hold its pipes open for ever. */
const GONE_MS = 2_500;

export interface Listener {
  update(update: acp.SessionUpdate): void;
  permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome>;
}

export class AgentProcess {
  readonly agent: acp.ClientContext;
  /** Resolves with why it ended, and what it said of that. */
  readonly ended: Promise<string>;
  readonly #process: StdioServer;
  readonly #connection: acp.ClientConnection;

  constructor({ command, args }: Program, turn: OutsideTurn, listener: Listener) {
    // Not the settings: a key from belay's config would beat the agent's own login, and be billed in its place.
    const own = Object.entries(turn.environment() ?? process.env).filter(([name]) => !name.startsWith('BELAY_'));
    const incoming = new TransformStream<acp.AnyMessage, acp.AnyMessage>();
    const writer = incoming.writable.getWriter();
    this.#process = new StdioServer({ command, args, cwd: turn.workspace, env: Object.fromEntries(own) }, (line) => {
      const message = parseJsonLine(line);
      // The SDK dispatches in microtasks, in which a response could overtake the updates before it.
      return isMessage(message) && writer.write(message).then(() => setImmediate());
    });
    this.#connection = acp
      .client({ name: 'belay' })
      .onNotification('session/update', ({ params }) => listener.update(params.update))
      .onRequest('session/request_permission', async ({ params }) => ({ outcome: await listener.permit(params) }))
      .connect({
        readable: incoming.readable,
        writable: new WritableStream({ write: (message) => this.#process.send(message) }),
      });
    this.agent = this.#connection.agent;
    const complaint = lastErrorLine(redactStream(this.#process.stderr, turn.settings())).catch(() => '');
    void this.#process.ended.then(() => this.#connection.close());
    const told = Promise.all([this.#process.ended, complaint]).then((parts) => parts.filter(Boolean).join(': '));
    this.ended = Promise.race([told, this.#connection.closed.then(() => sleep(GONE_MS, 'it gave no reason'))]);
  }

  get alive(): boolean {
    return !this.#connection.signal.aborted;
  }

  /** Requests fail at once, and it is gone within two seconds, with the tools that it is running. */
  close(): void {
    this.#connection.close();
    this.#process.close();
  }
}

/** Some agents log JSON on stdout too. */
const isMessage = (value: unknown): value is acp.AnyMessage =>
  typeof value === 'object' && value !== null && 'jsonrpc' in value;
