// A model that keeps an exact pace and says how far it has got, which the scripted one cannot.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export interface PacedModel {
  readonly settings: Readonly<Record<string, string>>;
  /** How many tokens of the latest reply have been sent. */
  readonly sent: number;
  close(): Promise<void>;
}

/** Answers each OpenAI chat-completions request with the tokens of `reply`. */
export async function startPacedModel(tokensPerSecond: number, reply: () => Iterable<string>): Promise<PacedModel> {
  let sent = 0;

  async function answer(response: ServerResponse): Promise<void> {
    const send = (choice: object): boolean => response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    const began = performance.now();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    sent = 0;
    for (const content of reply()) {
      const wait = began + (1000 * sent) / tokensPerSecond - performance.now();
      if (wait > 0) await sleep(wait);
      if (response.destroyed) return;
      send({ index: 0, delta: { content } });
      sent++;
    }
    send({ index: 0, delta: {}, finish_reason: 'stop' });
    response.end('data: [DONE]\n\n');
  }

  const server = createServer((request, response) => request.resume().on('end', () => void answer(response)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    settings: {
      BELAY_MODEL_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
      BELAY_MODEL: 'paced',
    },
    get sent() {
      return sent;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
