// A model server that sends exactly the lines that a test gives it, for streams that the scripted model cannot produce.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from './fixtures.ts';

export interface RawRequest {
  readonly path: string;
  readonly body: ReturnType<typeof JSON.parse>;
}

export interface RawReply {
  readonly status?: number;
  /** Sent as server-sent events for paths under /v1, and otherwise as JSON lines. */
  readonly lines: readonly unknown[];
  /** Sent after the lines, exactly as it is. */
  readonly tail?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export async function startRawModel(
  answer: (request: RawRequest, index: number) => RawReply,
): Promise<{ readonly url: string; readonly requests: RawRequest[] }> {
  const requests: RawRequest[] = [];
  const server = createServer(async (incoming, outgoing) => {
    const request = { path: incoming.url ?? '', body: JSON.parse((await text(incoming)) || '{}') };
    const { status = 200, lines, tail, headers } = answer(request, requests.push(request) - 1);
    const isEvents = status === 200 && request.path.startsWith('/v1/');
    outgoing.writeHead(status, { 'content-type': isEvents ? 'text/event-stream' : 'application/x-ndjson', ...headers });
    for (const line of lines.map((each) => JSON.stringify(each)))
      outgoing.write(isEvents ? `data: ${line}\n\n` : `${line}\n`);
    outgoing.end(tail);
  });
  return { url: `http://127.0.0.1:${await listen(server)}`, requests };
}

/** A streamed chat completion made of these deltas. The fields of `more` are added to every chunk. */
export function completion(deltas: readonly object[], more: object = {}, ending = 'stop'): RawReply {
  const choices = [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason: ending }];
  return { lines: choices.map((choice) => ({ choices: [{ index: 0, ...choice }], ...more })) };
}
