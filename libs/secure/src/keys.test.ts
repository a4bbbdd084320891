// Making keys where that sometimes fails, and keeping them wrapped.
import { afterEach, expect, test, vi } from 'vitest';
import { generateEphemeral, generateKeys, sharedSecret } from './keys.ts';
import { generateWrappedKeys, unwrapKeys } from './wrapped-keys.ts';

afterEach(() => void vi.restoreAllMocks());

test('wrapped keys survive storage, work, and cannot be exported', async () => {
  const wrapped = structuredClone(await generateWrappedKeys());
  const [{ exchange, signing }, other] = [await unwrapKeys(wrapped), await generateEphemeral()];
  expect(await sharedSecret(exchange, other.publicKey)).toEqual(await sharedSecret(other, exchange.publicKey));
  const message = new Uint8Array([1]);
  const signature = await crypto.subtle.sign('Ed25519', signing.privateKey, message);
  const verifier = await crypto.subtle.importKey('raw', signing.publicKey, 'Ed25519', false, ['verify']);
  expect(await crypto.subtle.verify('Ed25519', verifier, signature, message)).toBe(true);
  for (const key of [wrapped.wrappingKey, exchange.privateKey, signing.privateKey]) expect(key.extractable).toBe(false);
});

test('a key that fails to generate is tried again, but not for ever', async () => {
  const failure = new DOMException('failed', 'OperationError');
  const generateKey = vi.spyOn(crypto.subtle, 'generateKey').mockRejectedValueOnce(failure);
  expect((await generateKeys()).exchange.privateKey.extractable).toBe(false);
  generateKey.mockRejectedValue(failure);
  await expect(generateEphemeral()).rejects.toBe(failure);
});
