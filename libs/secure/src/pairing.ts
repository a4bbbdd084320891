// Turns a pairing code into a channel that is bound to both devices' keys and the machine's name.
import type { Bytes } from '@belay/wire';
import { concatBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { type Aead, encodeNonce, webCipher } from './cipher.ts';
import { type CpaceInputs, publicPoint, randomScalar, sessionKey, sharedPoint } from './cpace.ts';
import { KEY_BYTES, type Keys } from './keys.ts';

const SESSION_BYTES = 16;
const POINT_BYTES = 32;
const ANSWER_PROOF_OFFSET = POINT_BYTES + 2 * KEY_BYTES;

/** An encrypted channel that works only if both sides used the same code. */
export interface PairingChannel {
  seal(text: string): Promise<Bytes>;
  open(sealed: Bytes): Promise<string | undefined>;
}

export interface Offer {
  readonly message: Bytes;
  /** Resolves with undefined if the engine has a different code. Rejects if the answer is malformed. */
  finish(answer: Bytes): Promise<{ exchangeKey: Bytes; signingKey: Bytes; channel: PairingChannel } | undefined>;
}

/** Starts pairing on the device. */
export function offerPairing(code: string, name: string, deviceKey: Bytes): Offer {
  const session = randomBytes(SESSION_BYTES);
  const scalar = randomScalar();
  const ours = { point: publicPoint(cpaceInputs(code, name, session), scalar), data: deviceKey };
  return {
    message: concatBytes(session, ours.point, ours.data),
    async finish(answer) {
      const theirs = { point: answer.slice(0, POINT_BYTES), data: answer.slice(POINT_BYTES, ANSWER_PROOF_OFFSET) };
      const [outgoing, incoming] = splitSessionKey(
        sessionKey(session, sharedPoint(scalar, theirs.point), ours, theirs),
      );
      const channel = pairingChannel(outgoing, incoming);
      if ((await channel.open(answer.slice(ANSWER_PROOF_OFFSET))) === undefined) return undefined;
      return { exchangeKey: theirs.data.slice(0, KEY_BYTES), signingKey: theirs.data.slice(KEY_BYTES), channel };
    },
  };
}

/** Answers an offer on the engine. The answer reveals whether the code was right, so sending it uses up a guess. */
export async function answerPairing(
  code: string,
  name: string,
  keys: Keys,
  offer: Bytes,
): Promise<{ message: Bytes; deviceKey: Bytes; channel: PairingChannel }> {
  const keyOffset = SESSION_BYTES + POINT_BYTES;
  if (offer.length !== keyOffset + KEY_BYTES) throw new Error('The offer has the wrong length');
  const session = offer.subarray(0, SESSION_BYTES);
  const theirs = { point: offer.subarray(SESSION_BYTES, keyOffset), data: offer.subarray(keyOffset) };
  const scalar = randomScalar();
  const shared = sharedPoint(scalar, theirs.point);
  const ours = {
    point: publicPoint(cpaceInputs(code, name, session), scalar),
    data: concatBytes(keys.exchange.publicKey, keys.signing.publicKey),
  };
  const [incoming, outgoing] = splitSessionKey(sessionKey(session, shared, theirs, ours));
  const channel = pairingChannel(outgoing, incoming);
  return { message: concatBytes(ours.point, ours.data, await channel.seal('')), deviceKey: theirs.data, channel };
}

function cpaceInputs(code: string, name: string, session: Bytes): CpaceInputs {
  return { password: utf8ToBytes(code), channel: utf8ToBytes(`belay/1 pairing ${name}`), session };
}

/** Returns the device's sending cipher, then the engine's. */
const splitSessionKey = (key: Bytes): [Aead, Aead] => [
  webCipher(key.slice(0, KEY_BYTES)),
  webCipher(key.slice(KEY_BYTES)),
];

function pairingChannel(outgoing: Aead, incoming: Aead): PairingChannel {
  let sealed = 0;
  let opened = 0;
  return {
    seal: async (text) => outgoing.seal(encodeNonce(sealed++), utf8ToBytes(text)),
    async open(message) {
      const plain = await incoming.open(encodeNonce(opened++), message);
      return plain && new TextDecoder().decode(plain);
    },
  };
}
