// Which pairing with an engine this device last knew. Requests name it, so that none outlives a revocation.
import { toBytes, toText } from '@belay/conversation';
import type { DeviceStore } from './device-store.ts';
import type { Greeting } from './link.ts';

export async function notePairing(shelf: DeviceStore, { welcome: { engine, pairing } }: Greeting): Promise<void> {
  if (pairing === undefined || pairing === (await lastPairing(shelf, engine))) return;
  await shelf.write([[`pairing/${engine}`, toBytes(String(pairing))]], 'synced');
}

export async function lastPairing(shelf: DeviceStore, engine: string): Promise<number | undefined> {
  const record = await shelf.get(`pairing/${engine}`);
  return record && Number(toText(record));
}
