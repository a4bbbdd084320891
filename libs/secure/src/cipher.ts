// AES-256-GCM as a seam: Node and Deno have a faster, synchronous one, and a browser has only WebCrypto's.
import type { Bytes } from '@belay/wire';

export const TAG_BYTES = 16;

export interface Aead {
  seal(nonce: Bytes, plain: Uint8Array, associated?: Bytes): Bytes | Promise<Bytes>;
  /** Undefined for anything that was not sealed with this key, nonce and associated data. */
  open(nonce: Bytes, sealed: Bytes, associated?: Bytes): Bytes | undefined | Promise<Bytes | undefined>;
}

export type Cipher = (key: Bytes) => Aead;

/** Noise's nonce for AES-GCM: four zero bytes and a big-endian count. */
export function nonceOf(count: number): Bytes {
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
