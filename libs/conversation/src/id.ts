// Names for things: random ids, and hashes of content.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import * as z from 'zod/mini';

/** Digits and letters that cannot be mistaken for one another, five bits each. */
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
export const ID_LENGTH = 16;

export const idSchema: z.ZodMiniString<string> = z.string().check(z.regex(/^[0-9a-z]{1,32}$/));
export const hashSchema: z.ZodMiniString<string> = z.string().check(z.regex(/^[0-9a-f]{64}$/));

export function newId(): string {
  const random = crypto.getRandomValues(new Uint8Array(ID_LENGTH));
  return Array.from(random, (byte) => ALPHABET[byte % ALPHABET.length]).join('');
}

export const hashOf = (bytes: Uint8Array): string => bytesToHex(sha256(bytes));

export const toBytes = (text: string): Uint8Array => new TextEncoder().encode(text);

/** A leading BOM is part of the text, as it was when it became bytes. */
export const toText = (bytes: Uint8Array): string => new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
