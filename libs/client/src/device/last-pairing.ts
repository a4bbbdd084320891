// Stores the number of this device's latest pairing with an engine. Requests carry that number, so that the engine can
// refuse any that were made before a revocation.
import { toBytes, toText } from '@belay/conversation';
import type { Greeting } from '../connection/engine-connection.ts';
import type { DeviceStore } from './device-store.ts';

export async function savePairing(store: DeviceStore, { welcome: { engine, pairing } }: Greeting): Promise<void> {
  if (pairing === undefined || pairing === (await loadPairing(store, engine))) return;
  await store.write([[`pairing/${engine}`, toBytes(String(pairing))]], 'synced');
}

export async function loadPairing(store: DeviceStore, engine: string): Promise<number | undefined> {
  const record = await store.get(`pairing/${engine}`);
  return record && Number(toText(record));
}
