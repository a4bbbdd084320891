// The Noise_IK_25519_AESGCM_SHA256 handshake. Its pattern is `<- s`, then `-> e, es, s, ss` and `<- e, ee, se`. The
// functions reject if a message fails authentication.
import type { Bytes } from '@belay/wire';
import { hkdf } from '@noble/hashes/hkdf.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { Channel } from './channel.ts';
import { type Aead, type Cipher, encodeNonce, TAG_BYTES } from './cipher.ts';
import { generateEphemeral, KEY_BYTES, type KeyPair, sharedSecret } from './keys.ts';

const PROTOCOL = 'Noise_IK_25519_AESGCM_SHA256';

export interface NoiseOptions {
  readonly cipher: Cipher;
  readonly prologue: Bytes;
  readonly ours: KeyPair;
  /** Set only by tests, to reproduce published vectors. */
  readonly ephemeral?: KeyPair;
}

export interface Initiation {
  readonly message: Bytes;
  finish(reply: Bytes): Promise<{ payload: Bytes; channel: Channel }>;
}

interface HandshakeRequest {
  /** The initiator's static key. It proves who wrote the message, but the message could be a replay. */
  readonly remoteKey: Bytes;
  readonly payload: Bytes;
  reply(payload: Uint8Array): Promise<{ message: Bytes; channel: Channel }>;
}

export async function initiate(options: NoiseOptions, remoteKey: Bytes, payload: Uint8Array): Promise<Initiation> {
  const state = new SymmetricState(options, remoteKey);
  const ephemeral = options.ephemeral ?? (await generateEphemeral());
  state.mixHash(ephemeral.publicKey);
  const identity = await state.seal(await state.mixKey(ephemeral, remoteKey), options.ours.publicKey);
  const body = await state.seal(await state.mixKey(options.ours, remoteKey), payload);
  return {
    message: concatBytes(ephemeral.publicKey, identity, body),
    async finish(reply) {
      const remoteEphemeral = reply.subarray(0, KEY_BYTES);
      state.mixHash(remoteEphemeral);
      await state.mixKey(ephemeral, remoteEphemeral);
      const payload = await state.open(await state.mixKey(options.ours, remoteEphemeral), reply.subarray(KEY_BYTES));
      const [outgoing, incoming] = state.split();
      return { payload, channel: new Channel(outgoing, incoming) };
    },
  };
}

export async function respond(options: NoiseOptions, message: Bytes): Promise<HandshakeRequest> {
  const state = new SymmetricState(options, options.ours.publicKey);
  const bodyOffset = 2 * KEY_BYTES + TAG_BYTES;
  const remoteEphemeral = message.subarray(0, KEY_BYTES);
  state.mixHash(remoteEphemeral);
  const remoteKey = await state.open(
    await state.mixKey(options.ours, remoteEphemeral),
    message.subarray(KEY_BYTES, bodyOffset),
  );
  return {
    remoteKey,
    payload: await state.open(await state.mixKey(options.ours, remoteKey), message.subarray(bodyOffset)),
    async reply(payload) {
      const ephemeral = options.ephemeral ?? (await generateEphemeral());
      state.mixHash(ephemeral.publicKey);
      await state.mixKey(ephemeral, remoteEphemeral);
      const body = await state.seal(await state.mixKey(ephemeral, remoteKey), payload);
      const [incoming, outgoing] = state.split();
      return { message: concatBytes(ephemeral.publicKey, body), channel: new Channel(outgoing, incoming) };
    },
  };
}

/** In IK each handshake key is used once at most, so its nonce is always zero. */
class SymmetricState {
  readonly #cipher: Cipher;
  #hash: Bytes = utf8ToBytes(PROTOCOL.padEnd(KEY_BYTES, '\0'));
  #chain = this.#hash;

  constructor({ cipher, prologue }: NoiseOptions, responderKey: Bytes) {
    this.#cipher = cipher;
    this.mixHash(prologue);
    this.mixHash(responderKey);
  }

  mixHash(data: Bytes): void {
    this.#hash = sha256(concatBytes(this.#hash, data));
  }

  async mixKey(localKeys: KeyPair, remoteKey: Bytes): Promise<Bytes> {
    const [chain, key] = this.#derive(await sharedSecret(localKeys, remoteKey));
    this.#chain = chain;
    return key;
  }

  async seal(key: Bytes, plain: Uint8Array): Promise<Bytes> {
    const sealed = await this.#cipher(key).seal(encodeNonce(0), plain, this.#hash);
    this.mixHash(sealed);
    return sealed;
  }

  async open(key: Bytes, sealed: Bytes): Promise<Bytes> {
    const plain = await this.#cipher(key).open(encodeNonce(0), sealed, this.#hash);
    if (!plain) throw new Error('The handshake message is not genuine');
    this.mixHash(sealed);
    return plain;
  }

  /** Returns the initiator's sending cipher, then the responder's. */
  split(): [Aead, Aead] {
    const [first, second] = this.#derive(new Uint8Array());
    return [this.#cipher(first), this.#cipher(second)];
  }

  #derive(input: Bytes): [Bytes, Bytes] {
    const output = hkdf(sha256, input, this.#chain, undefined, 2 * KEY_BYTES);
    return [output.slice(0, KEY_BYTES), output.slice(KEY_BYTES)];
  }
}
