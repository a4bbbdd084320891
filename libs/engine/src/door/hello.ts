// The first request of a connection: agrees on a version, and opens a conversation in the same round trip.
import { isNewer, OLDEST_PROTOCOL, PROTOCOL, refusals } from '@belay/wire';
import { type Method, machineFor } from './method.ts';
import { open } from './open.ts';
import { pairingOf } from './pairing.ts';

export const hello: Method<'hello'> = async (call, request) => {
  const { engine, visitor, stream } = call;
  const { build, machine, store, clock } = engine.options;
  const replaces = visitor.peer.via !== 'relay' && isNewer(request.build, build);
  if (replaces) engine.retire();
  if (engine.farewell) throw engine.farewell;
  if (request.protocol < OLDEST_PROTOCOL) throw refusals.oldSurface(machineFor(call));
  if (request.oldest > PROTOCOL) throw replaces ? refusals.restarting() : refusals.oldEngine(machineFor(call));
  visitor.greeted = true;
  const [device, pairing] = [visitor.peer.device.id, pairingOf(call)];
  stream.send({ type: 'welcome', engine: store.id, machine, device, pairing, build, now: clock.now() });
  if (request.open) await open(call, { ...request.open, type: 'open' });
};
