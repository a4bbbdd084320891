// One connection to an MCP server, through the SDK. This is the only way in to the SDK, and it loads on first use.

import type { Environment } from '@belay/home';
import { messageOf } from '@belay/wire';
import { toolEnvironment } from '@belay/workspace';
import {
  type CallToolResult,
  Client,
  INTERNAL_ERROR,
  isJSONRPCRequest,
  type Tool as Offer,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { type Definition, expand } from './definition.ts';
import { fetchFor } from './fetch.ts';
import { StdioTransport } from './stdio.ts';

/** A first `npx` has a package to fetch. */
const START_MS = 5 * 60_000;
const LIST_MS = 30_000;
/** A call takes as long as it takes, as a command does, until a person stops it. */
const CALL_MS = 2 ** 31 - 1;
const LONGEST_CAUSE = 300;
const CUT = 'the connection ended before it answered';

export interface LinkOptions {
  readonly definition: Definition;
  readonly workspace: string;
  readonly settings: Environment;
  /** Ends the link, at any stage. */
  readonly signal: AbortSignal;
}

export class McpConnection {
  offers: readonly Offer[] = [];
  /** Why it is of no more use. */
  ending: string | undefined;
  readonly #client: Client;
  readonly #transport: Transport;
  readonly #signal: AbortSignal;

  /** Most servers want `initialize` first, and some die of anything else, so the stateless protocol comes second. */
  static async open(options: LinkOptions): Promise<McpConnection> {
    try {
      return await new McpConnection(options, 'legacy').#start();
    } catch (error) {
      const { cause } = error as Error;
      if (!(cause instanceof ProtocolError || (cause instanceof SdkHttpError && cause.status === 400))) throw error;
      return new McpConnection(options, 'auto').#start();
    }
  }

  private constructor(options: LinkOptions, mode: 'legacy' | 'auto') {
    options.signal.throwIfAborted();
    this.#transport = transportFor(options);
    const onChanged = (_: unknown, offers: Offer[] | null): void => {
      this.offers = offers ?? this.offers;
    };
    this.#client = new Client(
      { name: 'belay', version: '1' },
      { versionNegotiation: { mode }, listChanged: { tools: { debounceMs: 0, onChanged } } },
    );
    this.#client.onclose = () => {
      this.ending ??= this.#causeOf('it closed the connection');
    };
    this.#signal = options.signal;
    this.#signal.addEventListener('abort', this.#close);
  }

  /** Asks what it offers now, which also shows whether it is still there. */
  async refresh(): Promise<void> {
    try {
      this.offers = (await this.#client.listTools(undefined, { timeout: LIST_MS })).tools;
    } catch (error) {
      throw this.#fail(error);
    }
  }

  async call(
    name: string,
    args: Readonly<Record<string, unknown>>,
    signal: AbortSignal,
    onProgress: (text: string) => void,
  ): Promise<CallToolResult> {
    try {
      return await this.#client.callTool(
        { name, arguments: args },
        {
          signal,
          timeout: CALL_MS,
          onprogress: ({ message, progress, total }) => onProgress(message ?? `${progress}${total ? `/${total}` : ''}`),
        },
      );
    } catch (error) {
      // After an answer, even a wrong one, or a stop, the link is as good as it was.
      const answered = error instanceof ProtocolError && error.message !== CUT;
      throw signal.aborted || answered ? error : this.#fail(error);
    }
  }

  async #start(): Promise<this> {
    await this.#client.connect(this.#transport, { timeout: START_MS }).catch((error) => {
      throw this.#fail(error);
    });
    await this.refresh();
    return this;
  }

  #fail(error: unknown): Error {
    this.ending = this.#causeOf(error);
    this.#close();
    return new Error(this.ending, { cause: error });
  }

  #causeOf(error: unknown): string {
    const exit = this.#transport instanceof StdioTransport ? this.#transport.ending : undefined;
    const answer = error instanceof SdkHttpError ? `it answered HTTP ${error.status}` : undefined;
    return exit ?? answer ?? (messageOf(error) || String((error as { code?: string }).code)).slice(0, LONGEST_CAUSE);
  }

  readonly #close = (): void => {
    this.#signal.removeEventListener('abort', this.#close);
    const transport = this.#transport;
    // A server that is not told keeps its session, but one that does not listen must not keep the link open.
    const told = transport instanceof StreamableHTTPClientTransport ? transport.terminateSession() : undefined;
    void Promise.race([told, new Promise((resolve) => setTimeout(resolve, 1000).unref())])
      .finally(() => transport.close())
      .catch(() => {});
  };
}

function transportFor({ definition: written, workspace, settings }: LinkOptions): Transport {
  const environment = toolEnvironment(settings);
  const definition = expand(written, environment);
  if ('command' in definition) {
    return new StdioTransport({ ...definition, cwd: workspace, env: { ...environment, ...definition.env } }, settings);
  }
  const Http = definition.type === 'sse' ? SSEClientTransport : HttpTransport;
  return new Http(new URL(definition.url), { fetch: fetchFor(settings), requestInit: { headers: definition.headers } });
}

/** Fails a request whose stream ends, which the SDK would wait on for good. It ignores a second answer. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    const error = { code: INTERNAL_ERROR, message: CUT };
    const onRequestStreamEnd = (): void => {
      if (isJSONRPCRequest(message)) this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    };
    return super.send(message, { onRequestStreamEnd, ...options });
  }
}
