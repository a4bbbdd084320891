// The SDK's transport over a server's process. The SDK's own adds the engine's environment, and ends no process group.
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { isSpecType } from '@modelcontextprotocol/client';
import type { Environment } from '../agent.ts';
import { redactedText } from '../secrets.ts';
import { jsonIn } from './messages.ts';
import { type Launch, ServerProcess } from './server-process.ts';

const KEPT_CHARACTERS = 4000;
const QUOTED_CHARACTERS = 200;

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

/** The last line that names an error, since a stack trace or a version number often follows it. Else the last line. */
async function complaintIn(stderr: AsyncIterable<string>): Promise<string> {
  let tail = '';
  for await (const text of stderr) tail = (tail + text).slice(-KEPT_CHARACTERS);
  const lines = tail.trim().split('\n');
  return (lines.findLast((line) => /^\S*error\b/i.test(line)) ?? lines.at(-1) ?? '').trim().slice(0, QUOTED_CHARACTERS);
}
