// This machine's keys on disk: one identity, whether it is the device or the engine.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFile } from '@belay/home';
import { exportKeys, generateKeys, importKeys, type Keys } from '@belay/secure';
import { relayRefusals } from '@belay/wire';
import * as z from 'zod/mini';

const pair = z.object({ privateKey: z.string(), publicKey: z.string().check(z.length(64)) });
const storedKeys = z.object({ exchange: pair, signing: pair });

export const keysPath = (home: string): string => join(home, 'keys.json');

/** Makes the keys on first use. A damaged file is never replaced, since every pairing hangs on it. */
export async function loadKeys(home: string): Promise<Keys> {
  const path = keysPath(home);
  if (!existsSync(path)) {
    const fresh = await exportKeys(await generateKeys({ extractable: true }));
    createFile(path, `${JSON.stringify(fresh, null, 2)}\n`);
  }
  try {
    return await importKeys(storedKeys.parse(JSON.parse(readFileSync(path, 'utf8'))));
  } catch {
    throw relayRefusals.keysDamaged(path);
  }
}
