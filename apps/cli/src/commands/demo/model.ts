// Serves the demo's script as an OpenAI-compatible model on loopback, so that the engine and the agent are the real ones.
import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startLoopbackServer } from '@belay/network/loopback-server';
import * as z from 'zod/mini';
import { nextStep, type ScriptedStep } from './project.ts';

const requestSchema = z.object({ messages: z.array(z.object({ role: z.string(), content: z.optional(z.unknown()) })) });
type Message = z.infer<typeof requestSchema>['messages'][number];

/** Resolves with the settings that select the model. It is served until this process exits. */
export async function serveScriptedModel(msPerWord: number): Promise<Record<string, string>> {
  const token = randomUUID();
  const { url } = await startLoopbackServer({
    port: 0,
    token,
    client: 'program',
    async handle(request, response, path): Promise<boolean> {
      if (path !== '/v1/chat/completions') return false;
      await stream(chooseStep(requestSchema.parse(await json(request)).messages), response, msPerWord);
      return true;
    },
  });
  return { BELAY_MODEL_URL: `${url}/v1`, BELAY_MODEL: 'scripted', BELAY_MODEL_KEY: token };
}

function chooseStep(messages: readonly Message[]): ScriptedStep {
  const textOf = ({ content }: Message): string => (typeof content === 'string' ? content : JSON.stringify(content));
  // A user's message that follows a result is belay's own note to the model, and starts no turn.
  const start = messages.findLastIndex(({ role }, at) => role === 'user' && messages[at - 1]?.role !== 'tool');
  const [message, ...rest] = messages.slice(start);
  return nextStep(message ? textOf(message) : '', rest.filter(({ role }) => role === 'tool').map(textOf));
}

async function stream({ text, call }: ScriptedStep, response: ServerResponse, msPerWord: number): Promise<void> {
  const send = (delta: object, finish_reason: string | null = null): unknown =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const content of text.split(/(?<= )/)) {
    send({ content });
    await sleep(msPerWord);
  }
  if (call) {
    const called = { name: call.name, arguments: JSON.stringify(call.arguments) };
    send({ tool_calls: [{ index: 0, id: randomUUID(), type: 'function', function: called }] });
  }
  send({}, call ? 'tool_calls' : 'stop');
  response.end('data: [DONE]\n\n');
}
