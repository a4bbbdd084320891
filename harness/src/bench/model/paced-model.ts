// A fake model that streams at an exact rate and records when it sent each token, which the scripted model does not.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const MODEL = 'paced';

export interface PacedModel {
  readonly url: string;
  readonly settings: Readonly<Record<string, string>>;
  /** The `performance.now()` at which each token of the latest reply was sent. */
  readonly sentAt: readonly number[];
  close(): Promise<void>;
}

/** The events of one of OpenAI's two streaming APIs. */
interface Dialect {
  readonly opening: readonly object[];
  token(text: string): object;
  closing(whole: string): readonly (object | '[DONE]')[];
}

/** Answers each request with the tokens from `reply`, which gets the request's body and the reply's `sentAt` list. */
export async function startPacedModel(
  tokensPerSecond: number,
  reply: (request: string, sentAt: readonly number[]) => Iterable<string>,
): Promise<PacedModel> {
  let latest: number[] = [];
  let requests = 0;

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await text(request);
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const dialect = request.url?.endsWith('/responses') ? responses(++requests) : COMPLETIONS;
    const send = (event: object | string): boolean =>
      response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
    const sentAt: number[] = [];
    // Some peers make a separate request for the conversation's title, which can be recognised by its lack of tools.
    const isTurn = body.includes('"tools":[{');
    if (isTurn) latest = sentAt;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    dialect.opening.forEach(send);
    const began = performance.now();
    let whole = '';
    for (const token of isTurn ? reply(body, sentAt) : ['Title']) {
      const wait = began + (1000 * sentAt.length) / tokensPerSecond - performance.now();
      if (wait > 0) await sleep(wait);
      if (response.destroyed) return;
      sentAt.push(performance.now());
      send(dialect.token(token));
      whole += token;
    }
    dialect.closing(whole).forEach(send);
    response.end();
  }

  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    url,
    settings: { BELAY_MODEL_URL: url, BELAY_MODEL: MODEL },
    get sentAt(): readonly number[] {
      return latest;
    },
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

const COMPLETIONS: Dialect = {
  opening: [],
  token: (content) => ({ choices: [{ index: 0, delta: { content } }] }),
  closing: () => [{ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] }, '[DONE]'],
};

/** The Responses API, which is the only one that Codex supports. The ids are no longer than OpenAI's would be. */
function responses(serial: number): Dialect {
  const response = { id: `resp_${serial}` };
  const item = { type: 'message', id: `msg_${serial}`, role: 'assistant', content: [] };
  return {
    opening: [
      { type: 'response.created', response },
      { type: 'response.output_item.added', output_index: 0, item },
    ],
    token: (delta) => ({ type: 'response.output_text.delta', item_id: item.id, output_index: 0, delta }),
    closing: (text) => [
      {
        type: 'response.output_item.done',
        output_index: 0,
        item: { ...item, content: [{ type: 'output_text', text }] },
      },
      { type: 'response.completed', response },
    ],
  };
}
