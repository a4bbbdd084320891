// A message's bytes: its type, its fields as JSON, and its `data` raw, so a streamed token pays for no field names.
import * as decoding from 'lib0/decoding';
import * as encoding from 'lib0/encoding';
import * as z from 'zod/mini';
import { concat, NOTHING } from './frame.ts';
import { Refusal } from './refusal.ts';

export interface Message {
  readonly type: string;
  readonly data?: Uint8Array;
}

/** The messages that one side may send, by type. */
export type Vocabulary = Readonly<Record<string, z.ZodMiniType<object>>>;

export type MessageOf<V extends Vocabulary, Type extends keyof V = keyof V> = {
  [T in Type]: { readonly type: T } & z.infer<V[T]>;
}[Type];

/** A message's bytes are these two, one after the other. */
export type Encoded = readonly [head: Uint8Array, data: Uint8Array];

export function encodeMessage({ type, data = NOTHING, ...fields }: Message): Encoded {
  const json = JSON.stringify(fields);
  const head = encoding.encode((encoder) => {
    encoding.writeVarString(encoder, type);
    encoding.writeVarString(encoder, json === '{}' ? '' : json);
  });
  return [head, data];
}

/** Throws on bad bytes or fields. A type that the vocabulary lacks is undefined, so that additions do no harm. */
export function decodeMessage<V extends Vocabulary>(vocabulary: V, message: Uint8Array): MessageOf<V> | undefined {
  // lib0 reads lengths against the underlying buffer, so the message must be the whole of one.
  const decoder = decoding.createDecoder(
    message.byteLength === message.buffer.byteLength ? message : concat([message]),
  );
  const type = decoding.readVarString(decoder);
  const json = decoding.readVarString(decoder);
  const schema = Object.hasOwn(vocabulary, type) ? vocabulary[type] : undefined;
  if (!schema) return undefined;
  const fields = schema.parse({ ...JSON.parse(json || '{}'), data: decoder.arr.subarray(decoder.pos) });
  return { ...fields, type } as MessageOf<V>;
}

const endings = { refusal: z.object({ code: z.string(), sentence: z.string(), final: z.boolean() }) };

export function encodeEnding(why: Refusal | undefined): Uint8Array {
  if (!why) return NOTHING;
  const ending: MessageOf<typeof endings> = {
    type: 'refusal',
    code: why.code,
    sentence: why.message,
    final: why.final,
  };
  return concat(encodeMessage(ending));
}

export function decodeEnding(payload: Uint8Array): Refusal | undefined {
  const ending = payload.length > 0 ? decodeMessage(endings, payload) : undefined;
  return ending && new Refusal(ending.code, ending.sentence, ending.final);
}
