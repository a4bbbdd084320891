// A short spelling for the one Yjs update that a streamed reply repeats: text that follows its writer's last change.
import * as decoding from 'lib0/decoding';
import * as encoding from 'lib0/encoding';

/** A message type that y-protocols does not use. */
const GROWTH = 127;
/** In Yjs's first format, an item that holds a string and names only its left neighbour. */
const STRING_AFTER = 0x84;

/** Undefined for any other update. It keeps the writer and the clock, so a repeat or a gap still shows. */
export function shorten(update: Uint8Array): Uint8Array | undefined {
  const decoder = decoding.createDecoder(update);
  const next = (): number => decoding.readVarUint(decoder);
  const isOneItem = next() === 1 && next() === 1;
  if (!isOneItem) return undefined;
  const [writer, clock] = [next(), next()];
  if (decoding.readUint8(decoder) !== STRING_AFTER || next() !== writer || next() !== clock - 1) return undefined;
  const text = decoding.readVarUint8Array(decoder);
  const deletes = next() > 0;
  if (deletes) return undefined;
  return encoding.encode((encoder) => {
    for (const number of [GROWTH, writer, clock]) encoding.writeVarUint(encoder, number);
    encoding.writeUint8Array(encoder, text);
  });
}

/** The update that `shorten` was given, byte for byte. Undefined for any other message. */
export function lengthen(message: Uint8Array): Uint8Array | undefined {
  const decoder = decoding.createDecoder(message);
  if (decoding.readVarUint(decoder) !== GROWTH) return undefined;
  const [writer, clock] = [decoding.readVarUint(decoder), decoding.readVarUint(decoder)];
  return encoding.encode((encoder) => {
    for (const number of [1, 1, writer, clock]) encoding.writeVarUint(encoder, number);
    encoding.writeUint8(encoder, STRING_AFTER);
    for (const number of [writer, clock - 1]) encoding.writeVarUint(encoder, number);
    encoding.writeVarUint8Array(encoder, message.subarray(decoder.pos));
    encoding.writeVarUint(encoder, 0);
  });
}
