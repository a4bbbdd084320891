// Handles the requests behind `belay engine`, `belay serve`, `belay pair` and the revoking of a device.
import type { StreamHandler } from '../handler.ts';

export const sendStatus: StreamHandler<'status', 'build' | 'lifecycle' | 'conversations' | 'store' | 'relay'> = (
  context,
) => {
  const { stream, build, lifecycle, conversations, store, relay } = context;
  stream.send({
    type: 'status',
    pid: process.pid,
    build,
    started: lifecycle.startedAt,
    windows: conversations.windowCount,
    loaded: conversations.all().length,
    active: store.active(),
    serving: relay.state,
  });
};

export const stopEngine: StreamHandler<'stop', 'lifecycle'> = ({ lifecycle }) => lifecycle.exit('stopped');

export const serve: StreamHandler<'serve', 'relay'> = ({ relay, stream }, request) => relay.serve(request, stream);

export const stopServing: StreamHandler<'unserve', 'relay'> = ({ relay }) => relay.stop();

export const pair: StreamHandler<'pair', 'relay'> = ({ relay, stream }) => stream.send(relay.createCode());

/** A revocation is written directly to the store (S4). This request only makes the engine act on it. */
export const recheckDevices: StreamHandler<'recheck', 'store' | 'connections' | 'conversations' | 'guests'> = (
  context,
) => {
  const { store, connections, conversations, guests } = context;
  guests.recheck();
  const isRevoked = (device: string): boolean => store.devices.isRevoked(device);
  // No reason is given here. The transport refuses the reconnection, naming this machine as the device knows it.
  for (const { device, connection } of connections) if (isRevoked(device.id)) connection.close();
  for (const summary of store.active()) conversations.get(summary);
  for (const { queue, turns } of conversations.all()) {
    queue.withdrawRevoked(isRevoked);
    // The queue may have been waiting for a revoked device's edit.
    turns.advance();
  }
};
