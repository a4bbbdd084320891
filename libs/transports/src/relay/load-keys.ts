// Loads this machine's keys into WebCrypto.
import { keysPath, readKeys } from '@belay/home';
import { importKeys, type Keys } from '@belay/secure';
import { relayRefusals } from '@belay/wire';

export async function loadKeys(home: string): Promise<Keys> {
  return importKeys(readKeys(home)).catch(() => {
    throw relayRefusals.keysDamaged(keysPath(home));
  });
}
