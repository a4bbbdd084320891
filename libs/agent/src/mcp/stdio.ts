// The SDK's transport over a server's process. The SDK's own adds the engine's environment, and ends no process group.
import { isSpecType, type JSONRPCMessage, type Transport } from '@modelcontextprotocol/client';
import type { Environment } from '../agent.ts';
import { redactedText } from '../secrets.ts';
import { jsonIn } from './messages.ts';
import { complaintIn, type Launch, ServerProcess } from './server-process.ts';

export class StdioTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  /** Why the server ended, with what it said of that. */
  ending: string | undefined;
  readonly #launch: Launch;
  readonly #settings: Environment;
  #process: ServerProcess | undefined;

  constructor(launch: Launch, settings: Environment) {
    this.#launch = launch;
    this.#settings = settings;
  }

  async start(): Promise<void> {
    this.#process = new ServerProcess(this.#launch, (line) => {
      const message = jsonIn(line);
      if (isSpecType.JSONRPCMessage(message)) this.onmessage?.(message);
    });
    const complaint = complaintIn(redactedText(this.#process.stderr, this.#settings)).catch(() => '');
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
