// Machine names, such as otter-lamp-42. A name is derived from the signing key, so it is never stored or chosen.
import { sha256 } from '@noble/hashes/sha2.js';
import type { Keys } from './keys.ts';
import { ANIMALS, THINGS } from './machine-name-words.ts';

const splitWords = (list: string): string[] => list.trim().split(/\s+/);

export function machineName(keys: Keys): string {
  const hash = new DataView(sha256(keys.signing.publicKey).buffer);
  const pick = (list: string, offset: number): string | undefined => {
    const words = splitWords(list);
    return words[hash.getUint32(offset) % words.length];
  };
  return `${pick(ANIMALS, 0)}-${pick(THINGS, 4)}-${10 + (hash.getUint32(8) % 90)}`;
}

/** Checks only the format, which guarantees that the name is safe in a path or URL. */
export const isMachineName = (text: string): boolean => /^[a-z]{1,20}-[a-z]{1,20}-[0-9]{1,4}$/.test(text);

/** Also checks the word lists, so that an ssh host such as web-prod-01 is not mistaken for a machine name. */
export function isGivenName(text: string): boolean {
  const [animal = '', thing = ''] = text.split('-');
  return isMachineName(text) && splitWords(ANIMALS).includes(animal) && splitWords(THINGS).includes(thing);
}
