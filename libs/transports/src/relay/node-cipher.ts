// AES-256-GCM on node:crypto, which is synchronous and over twice as fast as WebCrypto's.
import { createCipheriv, createDecipheriv } from 'node:crypto';
import { type Cipher, TAG_BYTES } from '@belay/secure';

export const nodeCipher: Cipher = (key) => ({
  seal(nonce, plain, associated) {
    const cipher = createCipheriv('aes-256-gcm', key, nonce);
    if (associated) cipher.setAAD(associated);
    return Buffer.concat([cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  },
  open(nonce, sealed, associated) {
    if (sealed.length < TAG_BYTES) return undefined;
    const decipher = createDecipheriv('aes-256-gcm', key, nonce, { authTagLength: TAG_BYTES });
    if (associated) decipher.setAAD(associated);
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    try {
      const plain = decipher.update(sealed.subarray(0, -TAG_BYTES));
      decipher.final();
      // Callers expect slice() to copy, which it does for a Uint8Array but not for a Buffer.
      return new Uint8Array(plain.buffer, plain.byteOffset, plain.length);
    } catch {
      return undefined;
    }
  },
});
