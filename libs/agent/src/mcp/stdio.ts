// The SDK's transport over a server's process. The SDK's own adds the engine's environment, and ends no process group.

import type { Environment } from '@belay/home';
import { redactStream } from '@belay/workspace';
import { lastErrorLine, parseJsonLine, type ServerCommand, StdioServer } from '@belay/workspace/processes';
import { isSpecType, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client';

export class StdioTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  /** Why the server ended, with what it said of that. */
  ending: string | undefined;
  readonly #launch: ServerCommand;
  readonly #settings: Environment;
  #process: StdioServer | undefined;

  constructor(launch: ServerCommand, settings: Environment) {
    this.#launch = launch;
    this.#settings = settings;
  }

  async start(): Promise<void> {
    this.#process = new StdioServer(this.#launch, (line) => {
      const message = parseJsonLine(line);
      if (isSpecType.JSONRPCMessage(message)) this.onmessage?.(message);
    });
    const complaint = lastErrorLine(redactStream(this.#process.stderr, this.#settings)).catch(() => '');
    void Promise.all([this.#process.ended, complaint]).then((parts) => {
      this.ending = parts.filter(Boolean).join(': ');
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await this.#process?.send(message);
  }

  async close(): Promise<void> {
    this.#process?.close();
  }
}
