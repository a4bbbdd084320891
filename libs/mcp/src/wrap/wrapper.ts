// One running server behind the guard. It reads only `tools/call`, so it is the same for any version of the protocol.
import { type ServerCommand, StdioServer } from '@belay/workspace/processes';
import type { Sentry } from '../sentry.ts';
import { Calls, type Ends } from './calls.ts';
import { clientIn } from './elicitation.ts';
import { CANCELLED, type Message, messageIn } from './message.ts';

export interface Wrapping {
  readonly launch: ServerCommand;
  /** With a name, the policy and the receipts know a tool as `name__tool`. */
  readonly name: string | undefined;
  readonly sentry: Sentry;
  redact(text: string): string;
  /** For the wrapper's own stderr, which is also the server's. */
  log(text: string): void;
}

export class Wrapper {
  /** Why the server ended. Every call has its receipt by then. */
  readonly ended: Promise<string>;
  readonly #wrapping: Wrapping;
  readonly #toClient: Ends['toClient'];
  readonly #server: StdioServer;
  readonly #calls: Calls;

  constructor(wrapping: Wrapping, toClient: Ends['toClient']) {
    this.#wrapping = wrapping;
    this.#toClient = toClient;
    this.#server = new StdioServer(wrapping.launch, (line) => this.#fromServer(line));
    this.#server.stderr.on('data', (chunk) => process.stderr.write(chunk));
    const toServer = (message: Message): Promise<void> => this.#server.send(message);
    this.#calls = new Calls(wrapping.sentry, wrapping.name, { toServer, toClient });
    this.ended = this.#server.ended.finally(() => this.#calls.abandon());
  }

  /** The server gets what was parsed and judged, never the client's own bytes. */
  async fromClient(message: Message): Promise<void> {
    const { id, method, params } = message;
    if (method === 'tools/call') return id === undefined ? undefined : this.#calls.take(message);
    if (method === undefined && (await this.#calls.takeReply(message))) return;
    if (method === 'initialize') this.#calls.client = clientIn(message);
    if (method === CANCELLED) this.#calls.cancel(params?.requestId);
    return this.#server.send(message);
  }

  /** Lets the server finish what it has been sent. */
  hangUp(): void {
    this.#server.hangUp();
  }

  close(): void {
    this.#server.close();
  }

  async #fromServer(line: string): Promise<void> {
    const redacted = this.#wrapping.redact(line);
    // A key that is all digits could have stood where JSON takes no text.
    const message = messageIn(redacted) ?? messageIn(line);
    if (!message) return this.#wrapping.log(redacted);
    const endsCall = message.method === undefined && this.#calls.has(message.id);
    return endsCall ? this.#calls.takeResponse(message) : this.#toClient(message);
  }
}
