// A compact encoding for the Yjs update that a streamed reply repeats: text appended after its writer's last change.
import * as decoding from 'lib0/decoding';
import * as encoding from 'lib0/encoding';

/** A message type that y-protocols does not use. */
const COMPACT_TYPE = 127;
/** The info byte, in Yjs's v1 format, of a string item that refers only to its left neighbour. */
const STRING_AFTER = 0x84;

/** Returns undefined for any other update. The writer and clock are kept, so a repeat or a gap is still detected. */
export function compactUpdate(update: Uint8Array): Uint8Array | undefined {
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
    for (const number of [COMPACT_TYPE, writer, clock]) encoding.writeVarUint(encoder, number);
    encoding.writeUint8Array(encoder, text);
  });
}

/** Restores the original update byte for byte. Returns undefined for a message that is not in the compact encoding. */
export function expandUpdate(message: Uint8Array): Uint8Array | undefined {
  const decoder = decoding.createDecoder(message);
  if (decoding.readVarUint(decoder) !== COMPACT_TYPE) return undefined;
  const [writer, clock] = [decoding.readVarUint(decoder), decoding.readVarUint(decoder)];
  return encoding.encode((encoder) => {
    for (const number of [1, 1, writer, clock]) encoding.writeVarUint(encoder, number);
    encoding.writeUint8(encoder, STRING_AFTER);
    for (const number of [writer, clock - 1]) encoding.writeVarUint(encoder, number);
    encoding.writeVarUint8Array(encoder, message.subarray(decoder.pos));
    encoding.writeVarUint(encoder, 0);
  });
}
