import { createServer } from 'node:http';
import { WebSocket, WebSocketServer } from 'ws';
import { listenOnLoopback } from './loopback.ts';

export type Data = Buffer | string;

export interface Tapped {
  /** The socket's number, counting from 0 in the order that sockets were opened. */
  readonly socket: number;
  readonly role: 'engine' | 'window';
  /** `up` is towards the relay. */
  readonly direction: 'up' | 'down';
  readonly data: Data;
}

/** A message matches when it has every field given. */
export type Match = Partial<Omit<Tapped, 'data'>> & { readonly binary?: boolean };

export const FAULTS = ['alter', 'replay', 'drop', 'reorder'] as const;
export type Fault = (typeof FAULTS)[number];

export interface Tap {
  readonly url: string;
  /** The path and headers of each socket's request, as JSON. */
  readonly requests: readonly string[];
  /** The messages received so far, as they were before any tampering. */
  messages(match?: Match): Tapped[];
  /** Forgets what was recorded. */
  clear(): void;
  /** Applies the fault to the next matching binary message, and then resolves. `reorder` delays it by one message. */
  spoil(fault: Fault, match?: Match): Promise<void>;
  /** From now on, forwards the messages that the interceptor returns in place of each original. */
  meddle(meddler: Meddler | undefined): void;
  /** Resets every socket. */
  cut(): void;
  close(): Promise<void>;
}

type Meddler = (message: Tapped) => Data[];

export async function startTap(relay: string): Promise<Tap> {
  const requests: string[] = [];
  const open = new Set<WebSocket>();
  let recorded: Tapped[] = [];
  let meddler: Meddler | undefined;

  function forward(from: WebSocket, to: WebSocket, way: Omit<Tapped, 'data'>): void {
    from.on('message', (bytes: Buffer, binary) => {
      const message = { ...way, data: binary ? bytes : bytes.toString() };
      recorded.push(message);
      for (const data of meddler?.(message) ?? [message.data]) to.send(data);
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
    const far = track(new WebSocket(relay + request.url, { headers, perMessageDeflate: false }));
    stream.on('error', () => far.terminate());
    far.on('error', () => stream.end());
    far.on('unexpected-response', (_, { statusCode, headers }) => {
      stream.end(`HTTP/1.1 ${statusCode} No\r\nbelay-denial: ${headers['belay-denial']}\r\n\r\n`);
      far.terminate();
    });
    far.on('open', () => {
      sockets.handleUpgrade(request, stream, head, (near) => {
        forward(track(near), far, { socket, role, direction: 'up' });
        forward(far, near, { socket, role, direction: 'down' });
      });
    });
  });
  const port = await listenOnLoopback(server);

  const messages = (match: Match = {}): Tapped[] => recorded.filter((message) => matches(message, match));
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
    spoil: (fault, match = {}) =>
      new Promise((resolve) => {
        meddler = spoiler(fault, { ...match, binary: true }, resolve);
      }),
    meddle(next): void {
      meddler = next;
    },
    cut,
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      cut();
      await closed;
    },
  };
}

function matches(message: Tapped, match: Match): boolean {
  const fields = { ...message, binary: typeof message.data !== 'string' };
  return Object.entries(match).every(([field, value]) => fields[field as keyof Match] === value);
}

function spoiler(fault: Fault, match: Match, spoiled: () => void): Meddler {
  let victim: Tapped | undefined;
  let held: Data[] = [];
  return (message) => {
    const { data, socket, direction } = message;
    if (!matches(message, match)) return [data];
    if (victim) return socket === victim.socket && direction === victim.direction ? [data, ...held.splice(0)] : [data];
    victim = message;
    spoiled();
    if (fault === 'reorder') held = [data];
    if (fault === 'replay') return [data, data];
    if (fault !== 'alter') return [];
    const altered = Buffer.from(data);
    altered.writeUInt8(altered.readUInt8(altered.length - 1) ^ 1, altered.length - 1);
    return [altered];
  };
}
