// All that this browser keeps, in IndexedDB.
import type { Machine } from '@belay/relay/ends';
import type { Keys, WrappedKeys } from '@belay/secure';
import type { Subscription } from '@belay/wire';
import { type DBSchema, type IDBPDatabase, type IDBPObjectStore, openDB } from 'idb';
import { pageRefusals } from '../refusals.ts';

/** The size of a copy that is kept in pieces, one of those pieces, or a whole copy. */
type FileRow = { readonly at: number } & (
  | { readonly size: number }
  | { readonly bytes: ArrayBuffer }
  | { readonly blob: Blob }
);

interface Tables extends DBSchema {
  shelf: { key: string; value: Uint8Array };
  /** Attached files, until the engine has them. */
  files: { key: string; value: FileRow };
  machines: { key: string; value: Machine };
  /** `own` has the browser's own objects, whose bytes no script can read. A row that it cannot load reads as null. */
  keys: { key: 'own' | 'wrapped'; value: Keys | WrappedKeys | null };
  /** Present while notifications are on. */
  vapid: { key: 'own'; value: Subscription['vapid'] };
}

export type Database = IDBPDatabase<Tables>;
export type WritableShelf = IDBPObjectStore<Tables, ['shelf'], 'shelf', 'readwrite'>;

export function openDatabase(): Promise<Database> {
  return openDB<Tables>('belay', 1, {
    upgrade(db): void {
      for (const name of ['shelf', 'files', 'machines', 'keys', 'vapid'] as const) db.createObjectStore(name);
    },
  }).catch(refuse);
}

export function refuse(error: unknown): never {
  throw pageRefusals.storage(error);
}
