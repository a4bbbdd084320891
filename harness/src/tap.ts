import { createServer } from 'node:http';
import { WebSocket, WebSocketServer } from 'ws';
import { listenOnLoopback } from './loopback.ts';

type Data = Buffer | string;

interface TappedMessage {
  /** The socket's number, counting from 0 in the order that sockets were opened. */
  readonly socket: number;
  readonly role: 'engine' | 'window';
  /** `up` is towards the relay. */
  readonly direction: 'up' | 'down';
  readonly data: Data;
}

/** A message matches when it has every field given. */
type Match = Partial<Omit<TappedMessage, 'data'>> & { readonly binary?: boolean };

export const FAULTS = ['alter', 'replay', 'drop', 'reorder'] as const;
type Fault = (typeof FAULTS)[number];

export interface Tap {
  readonly url: string;
  /** The path and headers of each socket's request, as JSON. */
  readonly requests: readonly string[];
  /** The messages received so far, as they were before any tampering. */
  messages(match?: Match): TappedMessage[];
  /** Forgets what was recorded. */
  clear(): void;
  /** Applies the fault to the next matching binary message, and then resolves. `reorder` delays it by one message. */
  injectFault(fault: Fault, match?: Match): Promise<void>;
  /** From now on, forwards the messages that the interceptor returns in place of each original. */
  intercept(interceptor: Interceptor | undefined): void;
  /** Resets every socket. */
  cut(): void;
  close(): Promise<void>;
}

type Interceptor = (message: TappedMessage) => Data[];

export async function startTap(relay: string): Promise<Tap> {
  const requests: string[] = [];
  const open = new Set<WebSocket>();
  let recorded: TappedMessage[] = [];
  let interceptor: Interceptor | undefined;

  function forward(from: WebSocket, to: WebSocket, way: Omit<TappedMessage, 'data'>): void {
    from.on('message', (bytes: Buffer, binary) => {
      const message = { ...way, data: binary ? bytes : bytes.toString() };
      recorded.push(message);
      for (const data of interceptor?.(message) ?? [message.data]) to.send(data);
    });
    from.on('close', (code, reason) => (code === 1005 || code === 1006 ? to.terminate() : to.close(code, reason)));
  }

  function track(socket: WebSocket): WebSocket {
    open.add(socket);
    return socket.on('close', () => open.delete(socket)).on('error', () => socket.terminate());
  }

  const sockets = new WebSocketServer({ noServer: true });
  const server = createServer((_, response) => response.writeHead(426).end());
  server.on('upgrade', (request, stream, head) => {
    const { authorization } = request.headers;
    const socket = requests.push(JSON.stringify([request.url, request.headers])) - 1;
    const role = request.url?.endsWith('/engine') ? 'engine' : 'window';
    const headers: Record<string, string> = authorization ? { authorization } : {};
    const upstream = track(new WebSocket(relay + request.url, { headers, perMessageDeflate: false }));
    stream.on('error', () => upstream.terminate());
    upstream.on('error', () => stream.end());
    upstream.on('unexpected-response', (_, { statusCode, headers }) => {
      stream.end(`HTTP/1.1 ${statusCode} No\r\nbelay-denial: ${headers['belay-denial']}\r\n\r\n`);
      upstream.terminate();
    });
    upstream.on('open', () => {
      sockets.handleUpgrade(request, stream, head, (client) => {
        forward(track(client), upstream, { socket, role, direction: 'up' });
        forward(upstream, client, { socket, role, direction: 'down' });
      });
    });
  });
  const port = await listenOnLoopback(server);

  const messages = (match: Match = {}): TappedMessage[] => recorded.filter((message) => matches(message, match));
  const cut = (): void => {
    for (const socket of open) socket.terminate();
  };
  return {
    url: `http://127.0.0.1:${port}`,
    requests,
    messages,
    clear(): void {
      recorded = [];
    },
    injectFault: (fault, match = {}) =>
      new Promise((resolve) => {
        interceptor = createFaultInterceptor(fault, { ...match, binary: true }, resolve);
      }),
    intercept(next): void {
      interceptor = next;
    },
    cut,
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      cut();
      await closed;
    },
  };
}

function matches(message: TappedMessage, match: Match): boolean {
  const fields = { ...message, binary: typeof message.data !== 'string' };
  return Object.entries(match).every(([field, value]) => fields[field as keyof Match] === value);
}

function createFaultInterceptor(fault: Fault, match: Match, onApplied: () => void): Interceptor {
  let target: TappedMessage | undefined;
  let held: Data[] = [];
  return (message) => {
    const { data, socket, direction } = message;
    if (!matches(message, match)) return [data];
    if (target) return socket === target.socket && direction === target.direction ? [data, ...held.splice(0)] : [data];
    target = message;
    onApplied();
    if (fault === 'reorder') held = [data];
    if (fault === 'replay') return [data, data];
    if (fault !== 'alter') return [];
    const altered = Buffer.from(data);
    altered.writeUInt8(altered.readUInt8(altered.length - 1) ^ 1, altered.length - 1);
    return [altered];
  };
}
