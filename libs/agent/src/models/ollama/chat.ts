// One reply over Ollama's own chat API, which unlike its /v1 can set the context and refuse what does not fit.

import { readLines } from '@belay/workspace/processes';
import type { ImageContent, Message, TextContent } from '@earendil-works/pi-ai';
import * as z from 'zod';
import type { Step } from '../../step.ts';
import type { Choice } from '../choice.ts';
import type { ModelRequest, Reply } from '../model.ts';
import type { OllamaModel } from './context.ts';

const IMAGE_LEFT_OUT = '[An image is left out, since this model cannot see images.]';

const Line = z.object({
  error: z.string().optional(),
  message: z
    .object({
      content: z.string().optional(),
      thinking: z.string().optional(),
      tool_calls: z
        .array(
          z.object({
            id: z.string().optional(),
            function: z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()).nullish() }),
          }),
        )
        .nullish(),
    })
    .optional(),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().default(0),
  eval_count: z.number().default(0),
});

export function chatBody(choice: Choice, model: OllamaModel, request: ModelRequest, messages: Message[]): object {
  const { id, thinking } = choice;
  return {
    model: id,
    messages: [
      { role: 'system', content: request.instructions },
      ...messages.flatMap((message) => converted(message, model.seesImages)),
    ],
    tools: request.tools.map(({ name, description, parameters }) => ({
      type: 'function',
      function: { name, description, parameters },
    })),
    think: request.isOnTheSide || thinking === 'off' ? false : thinking,
    options: { num_ctx: model.context },
    // Otherwise it drops the oldest messages without a word: before the reply, or to make room during it.
    truncate: false,
    shift: false,
    stream: true,
  };
}

/** Rejects if the stream holds an error or ends early. */
export async function readReply(
  body: ReadableStream<Uint8Array>,
  { signal, onText }: ModelRequest,
  origin: Step['origin'],
): Promise<Reply> {
  const calls: Step['content'] = [];
  let [text, thinking] = ['', ''];
  for await (const json of readLines(body)) {
    signal.throwIfAborted();
    const { error, message = {}, done, done_reason, prompt_eval_count, eval_count } = Line.parse(JSON.parse(json));
    if (error) throw new Error(error);
    if (message.thinking) onText('thought', message.thinking);
    if (message.content) onText('text', message.content);
    thinking += message.thinking ?? '';
    text += message.content ?? '';
    for (const { id = '', function: called } of message.tool_calls ?? []) {
      calls.push({ type: 'toolCall', id, name: called.name, arguments: called.arguments ?? {} });
    }
    if (!done) continue;
    const content: Step['content'] = [];
    if (thinking) content.push({ type: 'thinking', thinking });
    if (text) content.push({ type: 'text', text });
    content.push(...calls);
    const tokens = prompt_eval_count + eval_count;
    return { kind: 'step', origin, content, tokens, cost: 0, outOfRoom: done_reason === 'length' };
  }
  throw new Error('The stream ended before the reply did');
}

function converted(message: Message, seesImages: boolean): object[] {
  if (message.role === 'user') return [{ role: 'user', ...partsOf(message.content, seesImages) }];
  if (message.role === 'toolResult') {
    const { toolName, toolCallId, content } = message;
    return [{ role: 'tool', tool_name: toolName, tool_call_id: toolCallId, ...partsOf(content, seesImages) }];
  }
  if (message.role !== 'assistant') return [];
  const blocks = message.content;
  const assistant = {
    role: 'assistant',
    content: blocks.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    thinking: blocks.map((block) => (block.type === 'thinking' ? block.thinking : '')).join('') || undefined,
    tool_calls: blocks.flatMap((block) =>
      block.type === 'toolCall' ? { id: block.id, function: { name: block.name, arguments: block.arguments } } : [],
    ),
  };
  return [assistant];
}

/** Ollama takes an image for a model that cannot see, and leaves it out without telling the model. */
function partsOf(parts: string | (TextContent | ImageContent)[], seesImages: boolean): object {
  if (typeof parts === 'string') return { content: parts };
  const texts = parts.flatMap((part) => (part.type === 'text' ? part.text : seesImages ? [] : IMAGE_LEFT_OUT));
  const images = parts.flatMap((part) => (part.type === 'image' && seesImages ? part.data : []));
  return { content: texts.join('\n'), ...(images.length > 0 && { images }) };
}
