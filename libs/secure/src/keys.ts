// A device's keys, on WebCrypto so that a browser can keep them non-extractable.
import type { Bytes } from '@belay/wire';
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';

export const KEY_BYTES = 32;

export interface KeyPair {
  readonly privateKey: CryptoKey;
  readonly publicKey: Bytes;
}

export interface Keys {
  /** The X25519 pair for Noise. Its public key in hex is the device's id. */
  readonly exchange: KeyPair;
  /** The Ed25519 pair with which an engine proves that it owns its name, and signs tickets. */
  readonly signing: KeyPair;
}

/** Keys in hex. Private keys are PKCS #8, and public keys are raw. */
export type StoredKeys = Record<keyof Keys, { readonly privateKey: string; readonly publicKey: string }>;

/** WebKit on Linux randomly fails to generate about one key in a hundred. */
const GENERATE_ATTEMPTS = 6;

async function generate(algorithm: string, usages: KeyUsage[], extractable: boolean): Promise<KeyPair> {
  const attempt = (left: number): Promise<unknown> =>
    crypto.subtle.generateKey(algorithm, extractable, usages).catch((error: Error) => {
      if (error.name !== 'OperationError' || left === 1) throw error;
      return attempt(left - 1);
    });
  const pair = (await attempt(GENERATE_ATTEMPTS)) as CryptoKeyPair;
  const publicKey = new Uint8Array((await crypto.subtle.exportKey('raw', pair.publicKey)) as ArrayBuffer);
  return { privateKey: pair.privateKey, publicKey };
}

export const generateEphemeral = (): Promise<KeyPair> => generate('X25519', ['deriveBits'], false);

export async function generateKeys({ extractable = false }: { readonly extractable?: boolean } = {}): Promise<Keys> {
  return {
    exchange: await generate('X25519', ['deriveBits'], extractable),
    signing: await generate('Ed25519', ['sign', 'verify'], extractable),
  };
}

export async function generateStoredKeys(): Promise<StoredKeys> {
  const { exchange, signing } = await generateKeys({ extractable: true });
  const store = async ({ privateKey, publicKey }: KeyPair): Promise<StoredKeys[keyof Keys]> => ({
    privateKey: bytesToHex(new Uint8Array((await crypto.subtle.exportKey('pkcs8', privateKey)) as ArrayBuffer)),
    publicKey: bytesToHex(publicKey),
  });
  return { exchange: await store(exchange), signing: await store(signing) };
}

export async function importKeys(stored: StoredKeys): Promise<Keys> {
  const load = async (role: keyof Keys, algorithm: string, usage: KeyUsage): Promise<KeyPair> => ({
    privateKey: await crypto.subtle.importKey('pkcs8', hexToBytes(stored[role].privateKey), algorithm, false, [usage]),
    publicKey: hexToBytes(stored[role].publicKey),
  });
  return {
    exchange: await load('exchange', 'X25519', 'deriveBits'),
    signing: await load('signing', 'Ed25519', 'sign'),
  };
}

/** Rejects a public key of the wrong length or of low order. */
export async function sharedSecret(ours: KeyPair, theirs: Bytes): Promise<Bytes> {
  const algorithm = { name: 'X25519', public: await crypto.subtle.importKey('raw', theirs, 'X25519', false, []) };
  return new Uint8Array(await crypto.subtle.deriveBits(algorithm, ours.privateKey, KEY_BYTES * 8));
}
