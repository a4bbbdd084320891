// Encodes and decodes messages: the type, the fields as JSON, and then raw `data`, which keeps streamed tokens small.
import * as decoding from 'lib0/decoding';
import * as encoding from 'lib0/encoding';
import * as z from 'zod/mini';
import { Refusal } from '../refusals/refusal.ts';
import { concat, NO_BYTES } from './frame.ts';

export interface Message {
  readonly type: string;
  readonly data?: Uint8Array;
}

/** The schemas of the messages that one side may send, by message type. */
export type MessageSchemas = Readonly<Record<string, z.ZodMiniType<object>>>;

export type MessageOf<V extends MessageSchemas, Type extends keyof V = keyof V> = {
  [T in Type]: { readonly type: T } & z.infer<V[T]>;
}[Type];

/** An encoded message in two parts, so that `data` need not be copied. */
export type EncodedMessage = readonly [head: Uint8Array, data: Uint8Array];

/** From this length on, the length of the JSON takes two bytes, so that padding does not change that. */
const MIN_PADDED_JSON = 128;

/** The message is padded to a multiple of `block` bytes with spaces after its JSON, which every release skips. */
export function encodeMessage({ type, data = NO_BYTES, ...fields }: Message, block?: number): EncodedMessage {
  const json = JSON.stringify(fields);
  if (!block) return [encodeHead(type, json === '{}' ? '' : json), data];
  const shortest = json.padEnd(MIN_PADDED_JSON);
  const size = encodeHead(type, shortest).length + data.length;
  return [encodeHead(type, shortest + ' '.repeat(Math.ceil(size / block) * block - size)), data];
}

function encodeHead(type: string, json: string): Uint8Array {
  return encoding.encode((encoder) => {
    encoding.writeVarString(encoder, type);
    encoding.writeVarString(encoder, json);
  });
}

/** Throws on bad bytes or fields. Returns undefined for an unknown type, so that newer peers can add messages. */
export function decodeMessage<V extends MessageSchemas>(schemas: V, message: Uint8Array): MessageOf<V> | undefined {
  // lib0 checks lengths against the underlying buffer, so the message must fill its buffer exactly.
  const decoder = decoding.createDecoder(
    message.byteLength === message.buffer.byteLength ? message : concat([message]),
  );
  const type = decoding.readVarString(decoder);
  const json = decoding.readVarString(decoder);
  const schema = Object.hasOwn(schemas, type) ? schemas[type] : undefined;
  if (!schema) return undefined;
  const fields = schema.parse({ ...JSON.parse(json || '{}'), data: decoder.arr.subarray(decoder.pos) });
  return { ...fields, type } as MessageOf<V>;
}

const endings = { refusal: z.object({ code: z.string(), sentence: z.string(), final: z.boolean() }) };

export function encodeEnding(why: Refusal | undefined): Uint8Array {
  if (!why) return NO_BYTES;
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
