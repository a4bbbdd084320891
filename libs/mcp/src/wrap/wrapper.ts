// One MCP server process behind the guard. Only `tools/call` is intercepted, so any protocol version works.
import { type ServerCommand, StdioServer } from '@belay/workspace/processes';
import type { ExternalGuard } from '../external-guard.ts';
import { readClientInfo } from './elicitation.ts';
import { CANCELLED, type Message, parseMessage } from './message.ts';
import { type Peers, ToolCalls } from './tool-calls.ts';

export interface WrapOptions {
  readonly launch: ServerCommand;
  /** If the server has a name, the policy and the receipts refer to its tools as `name__tool`. */
  readonly name: string | undefined;
  readonly guard: ExternalGuard;
  redact(text: string): string;
  /** Writes to the wrapper's stderr, which the server shares. */
  log(text: string): void;
}

export class Wrapper {
  /** Resolves with the reason that the server exited. Every call has its receipt by then. */
  readonly ended: Promise<string>;
  readonly server: StdioServer;
  readonly #options: WrapOptions;
  readonly #toClient: Peers['toClient'];
  readonly #calls: ToolCalls;

  constructor(options: WrapOptions, toClient: Peers['toClient']) {
    this.#options = options;
    this.#toClient = toClient;
    this.server = new StdioServer(options.launch, (line) => this.#fromServer(line));
    this.server.stderr.on('data', (chunk) => process.stderr.write(chunk));
    const toServer = (message: Message): Promise<void> => this.server.send(message);
    this.#calls = new ToolCalls(options.guard, options.name, { toServer, toClient });
    this.ended = this.server.ended.finally(() => this.#calls.abandonAll());
  }

  /** The server receives the parsed message that was checked, never the client's raw bytes. */
  async fromClient(message: Message): Promise<void> {
    const { id, method, params } = message;
    if (method === 'tools/call') return id === undefined ? undefined : this.#calls.handleRequest(message);
    if (method === undefined && (await this.#calls.handleClientReply(message))) return;
    if (method === 'initialize') this.#calls.client = readClientInfo(message);
    if (method === CANCELLED) this.#calls.cancel(params?.requestId);
    return this.server.send(message);
  }

  async #fromServer(line: string): Promise<void> {
    const redacted = this.#options.redact(line);
    // Redacting an all-digit key inside a JSON number makes the line invalid, so the original is the fallback.
    const message = parseMessage(redacted) ?? parseMessage(line);
    if (!message) return this.#options.log(redacted);
    const endsCall = message.method === undefined && this.#calls.has(message.id);
    return endsCall ? this.#calls.handleServerResponse(message) : this.#toClient(message);
  }
}
