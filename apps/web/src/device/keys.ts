// Loads this browser's keys, and makes them on the first visit. No stored key is ever replaced.
import { generateKeys, generateWrappedKeys, type Keys, unwrapKeys, type WrappedKeys } from '@belay/secure';
import { pageRefusals } from '../refusals.ts';
import { type Database, throwStorageError } from './database.ts';

/**
 * WebKit stores an X25519 key and reads back null, so there the keys are kept wrapped. Other browsers keep them as they
 * are, because a script that can unwrap a key can also copy it.
 */
export async function loadKeys(db: Database): Promise<Keys> {
  // Wrapped keys come first: they are the ones that paired, even if a later WebKit can read the other row.
  const wrapped = (await db.count('keys', 'wrapped').catch(throwStorageError)) > 0;
  const own = wrapped ? null : await getOrAdd(db, 'own', generateKeys);
  if (own) return own;
  const kept = await getOrAdd(db, 'wrapped', generateWrappedKeys);
  if (!kept) throw pageRefusals.unreadableKey();
  return unwrapKeys(kept);
}

/** Of two tabs that race to add the row, both go on with the one that was stored first. */
async function getOrAdd<Row extends Keys | WrappedKeys>(
  db: Database,
  name: 'own' | 'wrapped',
  generate: () => Promise<Row>,
): Promise<Row | null> {
  if ((await db.count('keys', name).catch(throwStorageError)) === 0) {
    const row = await generate().catch(() => Promise.reject(pageRefusals.oldBrowser()));
    await db
      .add('keys', row, name)
      .catch((error: Error) => error.name === 'ConstraintError' || throwStorageError(error));
  }
  return (await db.get('keys', name).catch(throwStorageError)) as Row | null;
}
