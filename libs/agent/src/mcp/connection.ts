// One connection to an MCP server. Only this file and its imports use the SDK, so it loads on first use.

import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Environment } from '@belay/home';
import { messageOf } from '@belay/wire';
import { toolEnvironment } from '@belay/workspace';
import {
  type CallToolResult,
  type GetPromptResult,
  INTERNAL_ERROR,
  isJSONRPCRequest,
  type Tool as McpTool,
  type Prompt,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import * as z from 'zod';
import { callTool } from './call-tool.ts';
import { expandVariables, type ServerDefinition } from './definition.ts';
import type { Caller } from './elicitation-forms.ts';
import { ElicitingClient } from './eliciting-client.ts';
import { createLoginFetch } from './oauth/login-fetch.ts';
import { readPromptList } from './prompt-list.ts';
import { callResourceTool, resourceTools } from './resources.ts';
import { StdioTransport } from './stdio-transport.ts';
import { readToolList } from './tool-list.ts';

/** Long enough for a first `npx` run to download its package. */
const START_MS = 5 * 60_000;
const LIST_MS = 30_000;
/** In effect no limit: like a command, a call runs until it ends or the user stops it. */
const CALL_MS = 2 ** 31 - 1;
/** For a request that a window waits for. */
const GLANCE_MS = 2_000;
const MAX_PAGES = 1000;
/** The SDK's own schema rejects a whole page for one malformed item. */
const Page = z.looseObject({ nextCursor: z.string().nullish() });
const LONGEST_CAUSE = 300;
const STREAM_ENDED = 'the connection ended before it answered';

export interface ConnectionOptions {
  readonly name: string;
  readonly definition: ServerDefinition;
  readonly workspace: string;
  readonly settings: Environment;
  /** Aborting it closes the connection, at any stage. */
  readonly signal: AbortSignal;
}

export class McpConnection {
  tools: readonly McpTool[] = [];
  /** The tools that cannot be used, each with the reason. */
  leftOut: readonly string[] = [];
  prompts: readonly Prompt[] = [];
  promptsLeftOut: readonly string[] = [];
  /** Set once this end closes the connection, and resolves when it has. */
  closed: Promise<unknown> | undefined;
  /** Why the connection ended. Undefined while it works. */
  closeReason: string | undefined;
  readonly #client: ElicitingClient;
  readonly #transport: Transport;
  readonly #signal: AbortSignal;

  /** Tries `initialize` first, since some servers crash on anything else, and then the stateless protocol. */
  static async open(options: ConnectionOptions): Promise<McpConnection> {
    try {
      return await new McpConnection(options, 'legacy').#start();
    } catch (error) {
      const { cause } = error as Error;
      if (!(cause instanceof ProtocolError || (cause instanceof SdkHttpError && cause.status === 400))) throw error;
      return new McpConnection(options, 'auto').#start();
    }
  }

  private constructor(options: ConnectionOptions, mode: 'legacy' | 'auto') {
    options.signal.throwIfAborted();
    this.#transport = createTransport(options);
    const onChanged = (): void => void this.#listTools().catch(() => {});
    this.#client = new ElicitingClient(options.name, {
      versionNegotiation: { mode },
      listChanged: {
        tools: { autoRefresh: false, debounceMs: 0, onChanged },
        prompts: { autoRefresh: false, debounceMs: 0, onChanged: () => void this.#listPrompts() },
      },
    });
    this.#client.onclose = () => {
      this.closeReason ??= this.#describeError('it closed the connection');
    };
    this.#signal = options.signal;
    this.#signal.addEventListener('abort', this.#close);
  }

  get instructions(): string | undefined {
    return this.#client.getInstructions();
  }

  /** Lists the server's tools again, which also checks that it is still running. */
  async refresh(): Promise<void> {
    try {
      await this.#listTools();
    } catch (error) {
      throw this.#fail(error);
    }
  }

  call(
    name: string,
    args: Readonly<Record<string, unknown>>,
    caller: Caller,
    onProgress: (text: string) => void,
  ): Promise<CallToolResult> {
    return this.#send(caller, async (signal) => {
      const toolDefinition = this.tools.find((tool) => tool.name === name);
      const resource = callResourceTool(this.#client, toolDefinition, args, { signal, timeout: CALL_MS });
      if (resource) return await resource;
      return await callTool(
        this.#client,
        { name, arguments: args },
        {
          signal,
          timeout: CALL_MS,
          toolDefinition,
          onprogress: ({ message, progress, total }) => onProgress(message ?? `${progress}${total ? `/${total}` : ''}`),
        },
      );
    });
  }

  getPrompt(name: string, args: Record<string, string>, caller: Caller): Promise<GetPromptResult> {
    return this.#send(caller, (signal) =>
      this.#client.getPrompt({ name, arguments: args }, { signal, timeout: CALL_MS }),
    );
  }

  /** Suggests values for a prompt's argument. Never rejects. */
  async complete(
    prompt: string,
    argument: { name: string; value: string },
    given: Record<string, string>,
  ): Promise<string[]> {
    if (!this.#client.getServerCapabilities()?.completions) return [];
    const request = { ref: { type: 'ref/prompt', name: prompt }, argument, context: { arguments: given } } as const;
    const result = await this.#client.complete(request, { timeout: GLANCE_MS }).catch(() => undefined);
    return result?.completion.values ?? [];
  }

  /** Undefined if the server has none, or does not list them promptly. */
  async countResources(): Promise<number | undefined> {
    if (this.closeReason || !this.#client.getServerCapabilities()?.resources) return undefined;
    return (await this.#fetchList('resources', AbortSignal.timeout(GLANCE_MS)).catch(() => undefined))?.length;
  }

  async #send<T>(caller: Caller, send: (signal: AbortSignal) => Promise<T>): Promise<T> {
    try {
      return await this.#client.onBehalfOf(caller, send);
    } catch (error) {
      // The connection still works after an error response or a stop.
      const answered = error instanceof ProtocolError && error.message !== STREAM_ENDED;
      throw caller.turn.signal.aborted || answered ? error : this.#fail(error);
    }
  }

  async #listTools(): Promise<void> {
    const offers = this.#client.getServerCapabilities();
    const { tools, leftOut } = readToolList(offers?.tools ? await this.#fetchList('tools') : []);
    this.tools = offers?.resources ? [...tools, ...resourceTools(tools)] : tools;
    this.leftOut = leftOut;
  }

  /** Never rejects, since the tools work without the prompts. */
  async #listPrompts(): Promise<void> {
    if (!this.#client.getServerCapabilities()?.prompts) return;
    try {
      const { prompts, leftOut } = readPromptList(await this.#fetchList('prompts'));
      this.prompts = prompts;
      this.promptsLeftOut = leftOut;
    } catch (error) {
      this.promptsLeftOut = [`its prompts, which it did not list (${this.#describeError(error)})`];
    }
  }

  async #fetchList(kind: 'tools' | 'prompts' | 'resources', signal?: AbortSignal): Promise<unknown[]> {
    const pages = new Map<string, unknown[]>();
    let cursor = '';
    // Some servers give the last page's own cursor as the next.
    while (!pages.has(cursor)) {
      if (pages.size === MAX_PAGES) throw new Error(`its list of ${kind} has over ${MAX_PAGES} pages`);
      const request = { method: `${kind}/list`, params: cursor ? { cursor } : {} };
      const page = await this.#client.request(request, Page, { timeout: LIST_MS, signal });
      const items = page[kind];
      if (!Array.isArray(items)) throw new Error(`its answer has no list of ${kind}`);
      pages.set(cursor, items);
      cursor = page.nextCursor ?? '';
    }
    return [...new Map([...pages.values()].flat().map((item) => [JSON.stringify(item), item])).values()];
  }

  async #start(): Promise<this> {
    await this.#client.connect(this.#transport, { timeout: START_MS }).catch((error) => {
      throw this.#fail(error);
    });
    await Promise.all([this.refresh(), this.#listPrompts()]);
    return this;
  }

  #fail(error: unknown): Error {
    if (!this.#signal.aborted || !this.closeReason) this.closeReason = this.#describeError(error);
    this.#close();
    return new Error(this.closeReason, { cause: error });
  }

  #describeError(error: unknown): string {
    const exit = this.#transport instanceof StdioTransport ? this.#transport.closeReason : undefined;
    const answer = error instanceof SdkHttpError ? `it answered HTTP ${error.status}` : undefined;
    return exit ?? answer ?? (messageOf(error) || String((error as { code?: string }).code)).slice(0, LONGEST_CAUSE);
  }

  readonly #close = (): void => {
    this.#signal.removeEventListener('abort', this.#close);
    const transport = this.#transport;
    // Asks an HTTP server to end its session, but waits only a second for one that does not answer.
    const told = transport instanceof StreamableHTTPClientTransport ? transport.terminateSession() : undefined;
    this.closed = Promise.race([told, new Promise((done) => setTimeout(done, 1000).unref())])
      .finally(() => transport.close())
      .catch(() => {});
  };
}

function createTransport({ name, definition: written, workspace, settings }: ConnectionOptions): Transport {
  const environment = toolEnvironment(settings);
  const definition = expandVariables(written, environment, workspace);
  if ('command' in definition) {
    const cwd = resolve(workspace, definition.cwd ?? '.');
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`its cwd, ${cwd}, is not a folder`);
    return new StdioTransport({ ...definition, cwd, env: { ...environment, ...definition.env } }, settings);
  }
  const Http = definition.type === 'sse' ? SSEClientTransport : HttpTransport;
  return new Http(new URL(definition.url), {
    fetch: createLoginFetch(name, definition.url, settings),
    requestInit: { headers: definition.headers },
  });
}

/** Fails a request whose stream ends, where the SDK would wait for ever. The SDK ignores a second response. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    const error = { code: INTERNAL_ERROR, message: STREAM_ENDED };
    const onRequestStreamEnd = (): void => {
      if (isJSONRPCRequest(message)) this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    };
    return super.send(message, { onRequestStreamEnd, ...options });
  }
}
