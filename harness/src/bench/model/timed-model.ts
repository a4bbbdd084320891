// The scripted model behind a proxy that records when each step of a turn was asked for and answered.
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { listenOnLoopback } from '../../loopback.ts';
import { type ModelRequest, type Step, startModel } from '../../model.ts';

/** Both times are from `performance.now()`. */
interface StepTimes {
  readonly askedAt: number;
  answeredAt: number;
}

export interface TimedModel {
  readonly url: string;
  readonly settings: Readonly<Record<string, string>>;
  /** Returns the times of the steps since the last call. */
  takeTimes(): StepTimes[];
  lastRequest(): ModelRequest | undefined;
  close(): Promise<void>;
}

/** Every turn gets the same steps. Each reply is held back for `thinkingMs`. */
export async function startTimedModel(steps: readonly Step[], thinkingMs = 0): Promise<TimedModel> {
  const model = await startModel();
  model.script('', steps);
  const times: StepTimes[] = [];
  const server = createServer(async (incoming, response) => {
    const step = { askedAt: performance.now(), answeredAt: Number.NaN };
    const body = await buffer(incoming);
    // A request for the conversation's title offers no tools.
    if (body.includes('"tools":[{')) times.push(step);
    const { method, headers, url = '' } = incoming;
    request(model.url + url, { method, headers }, async (reply) => {
      const whole = await buffer(reply);
      if (thinkingMs > 0) await sleep(thinkingMs);
      step.answeredAt = performance.now();
      response.writeHead(reply.statusCode ?? 502, reply.headers).end(whole);
    })
      .on('error', () => response.destroy())
      .end(body);
  });
  const url = `http://127.0.0.1:${await listenOnLoopback(server)}/v1`;
  return {
    url,
    settings: { ...model.settings, BELAY_MODEL_URL: url },
    takeTimes: () => times.splice(0),
    lastRequest: () => model.requests().at(-1),
    async close(): Promise<void> {
      server.close();
      server.closeAllConnections();
      await model.close();
    },
  };
}
