// The AES-256-GCM interface, and a WebCrypto implementation for browsers. Node and Deno have a faster one.
import type { Bytes } from '@belay/wire';

export const TAG_BYTES = 16;

export interface Aead {
  seal(nonce: Bytes, plain: Uint8Array, associated?: Bytes): Bytes | Promise<Bytes>;
  /** Undefined unless the data was encrypted with this key, nonce and associated data. */
  open(nonce: Bytes, sealed: Bytes, associated?: Bytes): Bytes | undefined | Promise<Bytes | undefined>;
}

export type Cipher = (key: Bytes) => Aead;

/** Encodes Noise's nonce for AES-GCM: four zero bytes, then a big-endian counter. */
export function encodeNonce(count: number): Bytes {
  const nonce = new Uint8Array(12);
  new DataView(nonce.buffer).setBigUint64(4, BigInt(count));
  return nonce;
}

export const webCipher: Cipher = (raw) => {
  const key = crypto.subtle.importKey('raw', raw, 'AES-GCM', false, ['encrypt', 'decrypt']);
  return {
    async seal(iv, plain, additionalData = new Uint8Array()) {
      const copy = new Uint8Array(plain);
      return new Uint8Array(await crypto.subtle.encrypt({ name: 'AES-GCM', iv, additionalData }, await key, copy));
    },
    async open(iv, sealed, additionalData = new Uint8Array()) {
      try {
        return new Uint8Array(await crypto.subtle.decrypt({ name: 'AES-GCM', iv, additionalData }, await key, sealed));
      } catch {
        return undefined;
      }
    },
  };
};
