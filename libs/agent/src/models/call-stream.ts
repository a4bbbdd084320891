// Gives each tool call in a chat-completions stream an index of its own, and an id only if no other has it.
//
// pi-ai joins the pieces that share an index or an id. Servers repeat both, and two calls would become one.

import { parseJsonLine } from '@belay/workspace/processes';
import * as z from 'zod';

const Piece = z.looseObject({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.looseObject({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
});
type Piece = z.infer<typeof Piece>;

const Chunk = z.looseObject({
  choices: z.array(z.looseObject({ delta: z.looseObject({ tool_calls: z.array(Piece) }) })),
});

/** A call so far, under the server's own index and id. */
interface Begun extends Pick<Piece, 'index' | 'id'> {
  name: string;
  args: string;
}

const DATA = 'data:';

export function withSeparateCalls(send: typeof fetch): typeof fetch {
  return async (input, init) => {
    const response = await send(input, init);
    if (!response.ok || !response.body) return response;
    return new Response(response.body.pipeThrough(separator()), response);
  };
}

function separator(): TransformStream<Uint8Array, Uint8Array> {
  const [decoder, encoder] = [new TextDecoder(), new TextEncoder()];
  const calls: Begun[] = [];
  let unfinished = '';
  return new TransformStream({
    transform(bytes, controller): void {
      const lines = decoder.decode(bytes, { stream: true }).split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? '';
      controller.enqueue(encoder.encode(lines.map((line) => `${rewritten(line, calls)}\n`).join('')));
    },
    flush: (controller) => controller.enqueue(encoder.encode(rewritten(unfinished, calls))),
  });
}

function rewritten(line: string, calls: Begun[]): string {
  if (!line.startsWith(DATA) || !line.includes('"tool_calls"')) return line;
  const chunk = Chunk.safeParse(parseJsonLine(line.slice(DATA.length))).data;
  const delta = chunk?.choices[0]?.delta;
  if (!delta) return line;
  delta.tool_calls = delta.tool_calls.map((piece) => placed(piece, calls));
  return `${DATA} ${JSON.stringify(chunk)}`;
}

function placed(piece: Piece, calls: Begun[]): Piece {
  const given = piece.function?.arguments ?? '';
  const args = typeof given === 'string' ? given : JSON.stringify(given);
  const candidate = candidateFor(piece, calls);
  const isNew = !candidate || beginsAnother(piece, args, candidate);
  const call = isNew ? { index: piece.index, id: piece.id, name: '', args: '' } : candidate;
  if (isNew) calls.push(call);
  // Some servers end by sending the whole call again.
  const fresh = args === call.args && isWhole(args) ? '' : args;
  call.id ||= piece.id;
  call.name ||= piece.function?.name || candidate?.name || '';
  call.args += fresh;
  const id = calls.find((each) => each.id === call.id) === call ? call.id : undefined;
  return {
    ...piece,
    index: calls.indexOf(call),
    id,
    function: piece.function && { name: call.name, arguments: fresh },
  };
}

/** The call that the piece belongs to by its index and id. */
function candidateFor({ index, id, function: called }: Piece, calls: readonly Begun[]): Begun | undefined {
  const hasId = (call: Begun): boolean => Boolean(id) && call.id === id;
  const atIndex = calls.filter((call) => typeof index !== 'number' || call.index === index);
  return atIndex.findLast(hasId) ?? atIndex.at(-1) ?? (called?.name ? undefined : calls.findLast(hasId));
}

/** A name alone does not show it, since some servers repeat the name in every piece. */
function beginsAnother({ index, id, function: called }: Piece, args: string, call: Begun): boolean {
  if (called?.name && call.name && called.name !== call.name) return true;
  const isOther = Boolean(called?.name && id && call.id && id !== call.id);
  if (isOther && (typeof index !== 'number' || !call.args)) return true;
  return (isOther || (args.trimStart().startsWith('{') && args !== call.args)) && isWhole(call.args);
}

const isWhole = (args: string): boolean => args.trimEnd().endsWith('}') && parseJsonLine(args) !== undefined;
