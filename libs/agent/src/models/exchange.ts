// The `fetch` for one model call. It keeps the facts that SDKs turn into text.
import type { IncomingMessage } from 'node:http';
import type { Connection } from './connection.ts';

export interface Seen {
  status?: number;
  retryAfter?: string;
  /** The start of the body, when the status is not a success. */
  body?: string;
  /** Why there was no response. */
  error?: NodeJS.ErrnoException;
  proxied?: boolean;
  stalled?: boolean;
}

export interface Exchange {
  readonly fetch: typeof fetch;
  readonly seen: Readonly<Seen>;
  /** After a `whole` reply, the connection is kept if the response then ends. Otherwise it is closed. */
  close(whole: boolean): void;
}

/** The SDKs add headers from process.env (organisation, project, custom ones), which is not this conversation's. */
const PASSED_HEADERS =
  /^(accept|content-type|user-agent|anthropic-(version|beta)|session[-_]id|x-session-(id|affinity))$/;
const MAX_ERROR_CHARACTERS = 16_384;
const DRAIN_MS = 1_000;

const leaveOpen = (): void => {};

export interface ExchangeOptions {
  readonly connection: Connection;
  readonly credentials: Record<string, string>;
  readonly patienceMs: number;
  /** The SDKs' own is not used: some abort it at a reply's last event, which would cost the connection. */
  readonly signal: AbortSignal;
  /** The connection is fit for another call. */
  keep(): void;
}

export function openExchange({ connection, credentials, patienceMs, signal, keep }: ExchangeOptions): Exchange {
  const seen: Seen = {};
  let response: IncomingMessage | undefined;
  const hangUp = (): void => connection.close();
  const watchdog = setTimeout(() => {
    seen.stalled = true;
    hangUp();
  }, patienceMs);
  signal.addEventListener('abort', hangUp);

  async function send(url: URL, { method, headers, body }: RequestInit): Promise<IncomingMessage> {
    const passed = [...new Headers(headers)].filter(([name]) => PASSED_HEADERS.test(name));
    try {
      signal.throwIfAborted();
      return await connection.send(url, { method, headers: { ...Object.fromEntries(passed), ...credentials } }, body);
    } catch (error) {
      seen.error = error as Error;
      seen.proxied = connection.proxied;
      throw error;
    }
  }

  return {
    seen,
    async fetch(input, init = {}): Promise<Response> {
      response = await send(new URL(String(input)), init);
      const { statusCode: status = 0, headers } = response;
      seen.status = status;
      seen.retryAfter = headers['retry-after'];
      seen.body = status === 200 ? undefined : await startOf(response);
      const heard = (): void => void watchdog.refresh();
      const body = seen.body ?? streamOf(response, heard, leaveOpen);
      return new Response(body, { status, headers: { 'content-type': headers['content-type'] ?? 'text/plain' } });
    },
    close(whole): void {
      clearTimeout(watchdog);
      signal.removeEventListener('abort', hangUp);
      if (whole && response && !signal.aborted) drain(response).then(keep, hangUp);
      else hangUp();
    },
  };
}

export function streamOf(
  response: IncomingMessage,
  onChunk: (chunk: Uint8Array) => void,
  cancel: () => void = () => void response.destroy(),
): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Uint8Array> = response[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await chunks.next();
      if (done) return controller.close();
      onChunk(value);
      controller.enqueue(value);
    },
    cancel,
  });
}

async function drain(response: IncomingMessage): Promise<void> {
  const deadline = setTimeout(() => response.destroy(), DRAIN_MS);
  try {
    for await (const _ of response);
  } finally {
    clearTimeout(deadline);
  }
}

async function startOf(response: IncomingMessage): Promise<string> {
  let text = '';
  for await (const piece of response.setEncoding('utf8')) {
    text += piece;
    if (text.length > MAX_ERROR_CHARACTERS) break;
  }
  return text;
}
