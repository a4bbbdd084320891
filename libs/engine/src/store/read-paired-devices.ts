// Reads the device list directly from the database, for commands that should not load the whole engine.
import { existsSync } from 'node:fs';
import { Database, type Home, refuseIfHeldElsewhere } from '@belay/home';
import { systemClock } from '@belay/wire';
import { Devices, type PairedDevice } from './devices.ts';
import { MIGRATIONS } from './schema.ts';

/** Includes revoked devices. */
export function pairedDevices(home: Home): PairedDevice[] {
  if (!existsSync(home.engineStore)) return [];
  refuseIfHeldElsewhere(home);
  const db = new Database(home.engineStore, MIGRATIONS);
  try {
    return new Devices(db, systemClock).all();
  } finally {
    db.close();
  }
}
