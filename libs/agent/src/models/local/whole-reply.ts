// Reads the reply of a server that was asked for a stream, and sent one whole chat completion.
import { parseJsonLine } from '@belay/workspace/processes';
import * as z from 'zod';

const Message = z.looseObject({ tool_calls: z.array(z.looseObject({})).nullish() });
const Completion = z.looseObject({
  choices: z.array(z.looseObject({ message: Message, finish_reason: z.string().nullish() })),
});

/** Returns the completion as one chunk of a stream, or undefined if the body is anything else. */
export function toSingleChunk(body: string): object | undefined {
  const completion = Completion.safeParse(parseJsonLine(body)).data;
  const choices = completion?.choices.map(({ message, finish_reason }) => ({
    index: 0,
    delta: { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) },
    finish_reason: finish_reason || 'stop',
  }));
  return completion && { ...completion, choices };
}
