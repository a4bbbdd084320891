// This machine's key file. The same keys identify it as a device, as an engine and as the signer of receipts.
import { generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { relayRefusals } from '@belay/wire';
import * as z from 'zod/mini';
import { createFile } from './atomic-write.ts';
import { readRecord } from './json.ts';

const KEY_BYTES = 32;

/** Both keys are in hex. The private key is PKCS #8, and the public key is raw. */
const pairSchema = z.object({ privateKey: z.string(), publicKey: z.string().check(z.length(2 * KEY_BYTES)) });
const keysSchema = z.object({ exchange: pairSchema, signing: pairSchema });

export const keysPath = (home: string): string => join(home, 'keys.json');

/** Creates the keys on first use. A damaged file is never replaced, because every pairing and receipt depends on it. */
export function readKeys(home: string): z.infer<typeof keysSchema> {
  const path = keysPath(home);
  if (!existsSync(path)) {
    const fresh = {
      exchange: exportAsHex(generateKeyPairSync('x25519')),
      signing: exportAsHex(generateKeyPairSync('ed25519')),
    };
    createFile(path, `${JSON.stringify(fresh, null, 2)}\n`);
  }
  const keys = readRecord(path, keysSchema);
  if (!keys) throw relayRefusals.keysDamaged(path);
  return keys;
}

function exportAsHex({
  privateKey,
  publicKey,
}: Record<'privateKey' | 'publicKey', KeyObject>): z.infer<typeof pairSchema> {
  return {
    privateKey: privateKey.export({ type: 'pkcs8', format: 'der' }).toString('hex'),
    publicKey: publicKey.export({ type: 'spki', format: 'der' }).subarray(-KEY_BYTES).toString('hex'),
  };
}
