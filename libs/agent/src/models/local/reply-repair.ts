// Rewrites the lines of one chat-completions reply into the form that pi-ai reads: its errors, thoughts and ending.
import { parseJsonLine } from '@belay/workspace/processes';
import * as z from 'zod';
import { ThinkTags } from './think-tags.ts';

const Text = z.object({ text: z.string().optional() });
/** Mistral's models send their thoughts as `thinking` parts, and Databricks as a `summary`. */
const Part = Text.extend({
  thinking: z.union([z.string().transform((text) => [{ text }]), z.array(Text)]).optional(),
  summary: z.array(Text).optional(),
});
const Choice = z.looseObject({
  delta: z
    .looseObject({
      content: z.union([z.string(), z.array(Part)]).nullish(),
      refusal: z.string().nullish(),
      reasoning_content: z.string().nullish(),
      reasoning: z.string().nullish(),
      tool_calls: z.array(z.unknown()).nullish(),
    })
    .nullish(),
  finish_reason: z.string().nullish(),
});
const Chunk = z.looseObject({ choices: z.array(Choice) });

/** Other words for the usual endings, from Together, TGI and gateways that pass on a provider's own. */
const ENDINGS: ReadonlyMap<string | undefined, string> = new Map([
  ...['stop', 'eos', 'eos_token', 'stop_sequence', 'end_turn'].map((word) => [word, 'stop'] as const),
  ...['max_tokens', 'model_length'].map((word) => [word, 'length'] as const),
  ['tool_use', 'tool_calls'],
]);

const joinTexts = (parts: readonly z.infer<typeof Text>[]): string => parts.map(({ text = '' }) => text).join('');

const DATA = 'data:';
/** Older versions of llama.cpp send an error in a field of this name, which SSE clients skip, and then `[DONE]`. */
const ERROR = 'error:';
const STOP = `${DATA} ${JSON.stringify({ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] })}`;

export class ReplyRepair {
  readonly #tags = new ThinkTags();
  #state: 'empty' | 'started' | 'finished' = 'empty';

  /** `areCallsWhole` is asked at `[DONE]`: a reply that ends in the middle of a call was cut. */
  rewrite(line: string, areCallsWhole: () => boolean): string {
    if (line.startsWith(ERROR)) {
      const error = line.slice(ERROR.length).trim();
      return `${DATA} ${JSON.stringify({ error: parseJsonLine(error) ?? { message: error } })}`;
    }
    if (!line.startsWith(DATA)) return line;
    if (line.slice(DATA.length).trim() !== '[DONE]') return this.#rewriteChunk(line);
    return this.#state === 'started' && areCallsWhole() ? `${this.#rewriteChunk(STOP)}\n\n${line}` : line;
  }

  #rewriteChunk(line: string): string {
    const chunk = Chunk.safeParse(parseJsonLine(line.slice(DATA.length))).data;
    const choice = chunk?.choices[0];
    if (!choice) return line;
    const { delta, finish_reason: finish } = choice;
    const given = delta?.content ?? '';
    const parts: z.infer<typeof Part>[] = typeof given === 'string' ? [{ text: given }] : given;
    const content = joinTexts(parts) + (delta?.refusal ?? '');
    const inParts = joinTexts(parts.flatMap(({ thinking, summary }) => thinking ?? summary ?? []));
    const reasoning = delta?.reasoning_content || delta?.reasoning || inParts;
    const ending = ENDINGS.get(finish?.toLowerCase()) ?? finish;
    if (finish) this.#state = 'finished';
    else if (this.#state === 'empty' && (content || reasoning || delta?.tool_calls?.length)) this.#state = 'started';
    const { thought, text } = this.#tags.split(content, Boolean(finish));
    if (!thought && text === given && ending === finish) return line;
    choice.finish_reason = ending;
    choice.delta = { ...delta, content: text, ...((thought || inParts) && { reasoning_content: reasoning + thought }) };
    return `${DATA} ${JSON.stringify(chunk)}`;
  }
}
