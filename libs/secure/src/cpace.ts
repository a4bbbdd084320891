// CPace over ristretto255 and SHA-512 (draft-irtf-cfrg-cpace), in its initiator-responder form.
import type { Bytes } from '@belay/wire';
import { ristretto255, ristretto255_hasher } from '@noble/curves/ed25519.js';
import { bytesToNumberLE } from '@noble/curves/utils.js';
import { sha512 } from '@noble/hashes/sha2.js';
import { concatBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js';

const DOMAIN = 'CPaceRistretto255';
const HASH_BLOCK_BYTES = 128;

export interface CpaceInputs {
  readonly password: Bytes;
  readonly channel: Bytes;
  readonly session: Bytes;
}

/** One side's message: its public point, and associated data that the session key is bound to. */
interface Share {
  readonly point: Bytes;
  readonly data: Bytes;
}

export function randomScalar(): bigint {
  return (bytesToNumberLE(randomBytes(64)) % (ristretto255.Point.Fn.ORDER - 1n)) + 1n;
}

export function publicPoint({ password, channel, session }: CpaceInputs, scalar: bigint): Bytes {
  const domain = utf8ToBytes(DOMAIN);
  const padding = new Uint8Array(Math.max(0, HASH_BLOCK_BYTES - 1 - concatWithLengths(domain, password).length));
  const seed = sha512(concatWithLengths(domain, password, padding, channel, session));
  const generator = ristretto255_hasher.deriveToCurve?.(seed);
  if (!generator) throw new Error('@noble/curves cannot derive a ristretto255 element');
  return generator.multiply(scalar).toBytes();
}

/** Throws on an invalid point, and on the identity, which noble accepts although it would make the secret public. */
export function sharedPoint(scalar: bigint, theirs: Bytes): Bytes {
  const point = ristretto255.Point.fromBytes(theirs);
  if (point.is0()) throw new Error('The point is the identity');
  return point.multiply(scalar).toBytes();
}

export function sessionKey(session: Bytes, shared: Bytes, initiator: Share, responder: Share): Bytes {
  const domain = utf8ToBytes(`${DOMAIN}_ISK`);
  return sha512(
    concatWithLengths(domain, session, shared, initiator.point, initiator.data, responder.point, responder.data),
  );
}

/** The draft's lv_cat function. Its lengths are LEB128, which takes one byte for every input that belay uses. */
function concatWithLengths(...parts: Bytes[]): Bytes {
  if (parts.some((part) => part.length > 127)) throw new RangeError('A CPace input is over 127 bytes');
  return concatBytes(...parts.flatMap((part) => [Uint8Array.of(part.length), part]));
}
