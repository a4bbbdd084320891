// Tells one pairing of a device from the next, since its key stays the same when it is revoked and paired again.
import type { Call } from './method.ts';

/** When the device was last paired. One that comes by the local socket or ssh needs no pairing. */
export const pairingOf = ({ engine, visitor: { peer } }: Call): number | undefined =>
  peer.via === 'relay' ? engine.options.store.devices.find(peer.device.id)?.paired : undefined;
