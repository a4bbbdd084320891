// Wraps a device's keys with an AES key, for browsers that can store an AES key but not an X25519 key.
import type { Bytes } from '@belay/wire';
import { generateKeys, type KeyPair, type Keys } from './keys.ts';

const IV_BYTES = 12;

interface WrappedPair {
  readonly iv: Bytes;
  /** Encrypted PKCS #8. */
  readonly privateKey: ArrayBuffer;
  readonly publicKey: Bytes;
}

export interface WrappedKeys extends Record<keyof Keys, WrappedPair> {
  readonly wrappingKey: CryptoKey;
}

export async function generateWrappedKeys(): Promise<WrappedKeys> {
  const { exchange, signing } = await generateKeys({ extractable: true });
  const algorithm = { name: 'AES-GCM', length: 256 };
  const wrappingKey = (await crypto.subtle.generateKey(algorithm, false, ['wrapKey', 'unwrapKey'])) as CryptoKey;
  const wrap = async ({ privateKey, publicKey }: KeyPair): Promise<WrappedPair> => {
    const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
    const wrapped = await crypto.subtle.wrapKey('pkcs8', privateKey, wrappingKey, { name: 'AES-GCM', iv });
    return { iv, privateKey: wrapped, publicKey };
  };
  return { wrappingKey, exchange: await wrap(exchange), signing: await wrap(signing) };
}

/** The unwrapped keys are not extractable. */
export async function unwrapKeys({ wrappingKey, exchange, signing }: WrappedKeys): Promise<Keys> {
  const unwrap = async (pair: WrappedPair, algorithm: string, usage: KeyUsage): Promise<KeyPair> => {
    const cipher = { name: 'AES-GCM', iv: pair.iv };
    return {
      privateKey: await crypto.subtle.unwrapKey('pkcs8', pair.privateKey, wrappingKey, cipher, algorithm, false, [
        usage,
      ]),
      publicKey: pair.publicKey,
    };
  };
  return {
    exchange: await unwrap(exchange, 'X25519', 'deriveBits'),
    signing: await unwrap(signing, 'Ed25519', 'sign'),
  };
}
