// Stands in front of the scripted model and holds each reply at a mark, so that "mid-reply" is a state and not a race.
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** The chunk of a reply that has this in it waits for the gate to open. */
export const PAUSE = '¶';

export interface Gate {
  readonly url: string;
  /** Lets the held replies go on, and holds none after. */
  open(): void;
  close(): Promise<void>;
}

export async function startGate(model: string): Promise<Gate> {
  const latch = new EventEmitter();
  const opened = once(latch, 'open');

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const headers = { 'content-type': 'application/json' };
    const reply = await fetch(model + request.url, { method: 'POST', headers, body: await text(request) });
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? '' });
    let unsent = '';
    for await (const piece of reply.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      const events = (unsent + piece).split('\n\n');
      unsent = events.pop() ?? '';
      for (const event of events) {
        if (event.includes(PAUSE)) await opened;
        response.write(`${event.replaceAll(PAUSE, '')}\n\n`);
      }
    }
    response.end(unsent);
  }

  const server = createServer((request, response) => forward(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    open: () => void latch.emit('open'),
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
