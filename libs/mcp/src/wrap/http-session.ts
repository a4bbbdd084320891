// One HTTP session of a wrapped server. It routes each message from the server to the right HTTP response.
import type { ServerResponse } from 'node:http';
import { mcpRefusals } from '@belay/agent/mcp';
import {
  asFields,
  CANCELLED,
  cancelNotification,
  errorResponse,
  type Fields,
  INTERNAL_ERROR,
  idToKey,
  type Message,
  metaKey,
  readMeta,
} from './message.ts';
import { type WrapOptions, Wrapper } from './wrapper.ts';

const IDLE_MS = 30 * 60_000;
/** Well under the five minutes after which `fetch` gives up on a silent response. */
const KEEP_ALIVE_MS = 30_000;
const MAX_BACKLOG = 100;
const SUBSCRIPTION = metaKey('subscriptionId');

interface OpenRequest {
  readonly response: ServerResponse;
  /** The client's original request id and progress token. */
  readonly id: unknown;
  readonly progressToken: unknown;
}

export class HttpSession {
  readonly #wrapper: Wrapper;
  /** True for the session that stateless clients share. Their request ids can collide, so the server gets new ones. */
  readonly #shared: boolean;
  /** Open requests, keyed by the id that the server sees. That id is also the progress token that the server sees. */
  readonly #requests = new Map<string, OpenRequest>();
  readonly #backlog: Message[] = [];
  readonly #idle: NodeJS.Timeout;
  #listener: ServerResponse | undefined;
  #lastId = 0;

  constructor(options: WrapOptions, shared: boolean) {
    this.#shared = shared;
    this.#wrapper = new Wrapper(options, (message, relatedId) => this.#route(message, relatedId));
    this.#idle = setTimeout(() => (this.busy ? this.#idle.refresh() : this.close()), IDLE_MS).unref();
    void this.ended.then((why) => {
      const { message } = mcpRefusals.ended(options.launch.command, why);
      if (this.#requests.size > 0) options.log(message);
      for (const key of this.#requests.keys())
        void this.#route(errorResponse(JSON.parse(key), INTERNAL_ERROR, message));
      this.#listener?.end();
      clearTimeout(this.#idle);
    });
  }

  get ended(): Promise<string> {
    return this.#wrapper.ended;
  }

  get busy(): boolean {
    return this.#requests.size > 0 || this.#listener !== undefined;
  }

  async post(message: Message, response: ServerResponse): Promise<void> {
    this.#idle.refresh();
    if (message.method !== undefined && message.id !== undefined) return this.#request(message, response);
    // The shared session drops these, because the sender is unknown. Stateless clients cancel by disconnecting.
    if (!this.#shared) await this.#wrapper.fromClient(message);
    if (!this.#shared && message.method === CANCELLED)
      this.#requests.get(idToKey(message.params?.requestId))?.response.end();
    response.writeHead(202).end();
  }

  /** Opens the event stream for messages that belong to no request. */
  listen(response: ServerResponse): void {
    this.#listener?.end();
    this.#listener = openStream(response).once('close', () => {
      if (this.#listener === response) this.#listener = undefined;
    });
    for (const message of this.#backlog.splice(0)) void send(response, message);
  }

  close(): void {
    this.#wrapper.server.close();
  }

  #request(request: Message, response: ServerResponse): Promise<void> {
    const id = this.#shared ? ++this.#lastId : request.id;
    const meta = asFields(request.params?._meta);
    const open: OpenRequest = { response, id: request.id, progressToken: meta.progressToken };
    this.#requests.set(idToKey(id), open);
    openStream(response).once('close', () => {
      if (this.#requests.get(idToKey(id)) !== open) return;
      this.#requests.delete(idToKey(id));
      // Streams cannot be resumed, so the response could never be delivered.
      void this.#wrapper.fromClient(cancelNotification(id));
    });
    const params = meta.progressToken === undefined ? request.params : withMeta(request.params, { progressToken: id });
    return this.#wrapper.fromClient({ ...request, id, params });
  }

  async #route(message: Message, relatedId?: unknown): Promise<void> {
    const { id, method, params } = message;
    const progressId = method === 'notifications/progress' ? params?.progressToken : undefined;
    const owner = method === undefined ? id : (relatedId ?? progressId ?? readMeta(message, 'subscriptionId'));
    if (owner === undefined) return this.#broadcast(message);
    const open = this.#requests.get(idToKey(owner));
    if (!open) return;
    const { response, progressToken } = open;
    if (method !== undefined) {
      const restored = progressId === undefined ? restoreSubscriptionId(params, open) : { ...params, progressToken };
      return send(response, { ...message, params: restored });
    }
    this.#requests.delete(idToKey(owner));
    response.end(formatEvent({ ...message, id: open.id, result: restoreSubscriptionId(message.result, open) }));
  }

  async #broadcast(message: Message): Promise<void> {
    const [only, another] = this.#requests.values();
    const response = this.#listener ?? (this.#shared && another ? undefined : only?.response);
    if (response) return send(response, message);
    if (!this.#shared && this.#backlog.length < MAX_BACKLOG) this.#backlog.push(message);
  }
}

const withMeta = (fields: Fields | undefined, more: Fields): Fields => ({
  ...fields,
  _meta: { ...asFields(fields?._meta), ...more },
});

/** A subscription's id is that of the request that opened it, so the client's original id is restored. */
const restoreSubscriptionId = (fields: Fields | undefined, { id }: OpenRequest): Fields | undefined =>
  SUBSCRIPTION in asFields(fields?._meta) ? withMeta(fields, { [SUBSCRIPTION]: id }) : fields;

function openStream(response: ServerResponse): ServerResponse {
  response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' }).flushHeaders();
  const keepAlive = setInterval(() => response.writableEnded || response.write(':\n\n'), KEEP_ALIVE_MS);
  return response.once('close', () => clearInterval(keepAlive));
}

const formatEvent = (message: Message): string => `event: message\ndata: ${JSON.stringify(message)}\n\n`;

/** Resolves when the response can accept more data. */
async function send(response: ServerResponse, message: Message): Promise<void> {
  if (response.writableEnded || response.destroyed || response.write(formatEvent(message))) return;
  await new Promise<void>((resolve) => {
    const done = (): void => resolve(void response.off('drain', done).off('close', done));
    response.on('drain', done).on('close', done);
  });
}
