// The engine's signatures that the relay verifies: the proof that it owns its name, and each paired device's ticket.
import type { Bytes } from '@belay/wire';
import { bytesToHex, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { KEY_BYTES, type Keys } from './keys.ts';

/** The purpose is signed too, so that a relay cannot obtain a ticket by sending a device's id as the nonce. */
const statement = (purpose: 'name' | 'ticket', name: string, subject: string): Bytes =>
  utf8ToBytes(`belay/1 ${purpose} ${name} ${subject}`);

async function sign(keys: Keys, message: Bytes): Promise<string> {
  return bytesToHex(new Uint8Array(await crypto.subtle.sign('Ed25519', keys.signing.privateKey, message)));
}

async function verify(signingKey: string, signature: string, message: Bytes): Promise<boolean> {
  try {
    const key = await crypto.subtle.importKey('raw', hexToBytes(signingKey), 'Ed25519', false, ['verify']);
    return await crypto.subtle.verify('Ed25519', key, hexToBytes(signature), message);
  } catch {
    return false;
  }
}

/** Returns the public signing key followed by its signature over `nonce`, in hex. */
export async function proveName(keys: Keys, name: string, nonce: string): Promise<string> {
  return bytesToHex(keys.signing.publicKey) + (await sign(keys, statement('name', name, nonce)));
}

/** Returns the signing key if the proof is valid. */
export async function checkNameProof(proof: string, name: string, nonce: string): Promise<string | undefined> {
  const [key, signature] = splitKeyAndSignature(proof);
  return (await verify(key, signature, statement('name', name, nonce))) ? key : undefined;
}

/** Returns the device's id followed by the engine's signature over it, in hex. */
export async function issueTicket(keys: Keys, name: string, device: string): Promise<string> {
  return device + (await sign(keys, statement('ticket', name, device)));
}

/** Returns the device's id if the ticket is valid. */
export async function ticketHolder(ticket: string, name: string, signingKey: string): Promise<string | undefined> {
  const [device, signature] = splitKeyAndSignature(ticket);
  return (await verify(signingKey, signature, statement('ticket', name, device))) ? device : undefined;
}

const splitKeyAndSignature = (hex: string): [string, string] => [hex.slice(0, KEY_BYTES * 2), hex.slice(KEY_BYTES * 2)];
