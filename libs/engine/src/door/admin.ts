// Requests that only the engine's own machine may make.
import { refusals } from '@belay/wire';
import { Service } from '../service.ts';
import type { Method } from './method.ts';

export const status: Method<'status'> = ({ engine, stream }) => {
  const { conversations, options, started, service } = engine;
  stream.send({
    type: 'status',
    pid: process.pid,
    build: options.build,
    started,
    windows: conversations.windows,
    loaded: conversations.all().length,
    active: options.store.active(),
    serving: service?.state,
  });
};

export const stop: Method<'stop'> = ({ engine }) => engine.exit('stopped');

export const serve: Method<'serve'> = async ({ engine, stream }, request) => {
  if (engine.service) throw refusals.alreadyServing(engine.service.state.name);
  const service = new Service(engine, request, stream);
  engine.service = service;
  try {
    await service.start();
    while (await stream.next({}));
  } finally {
    await service.close();
  }
};

export const unserve: Method<'unserve'> = ({ engine }) => {
  if (!engine.service) throw refusals.notServing();
  return engine.service.stop();
};

export const pair: Method<'pair'> = ({ engine, stream }) => {
  if (!engine.service) throw refusals.notServing();
  stream.send(engine.service.mintCode());
};

/** Revocation is written straight into the store. This only makes the engine look. */
export const recheck: Method<'recheck'> = ({ engine }) => {
  const { conversations, options } = engine;
  for (const { peer, connection } of engine.visitors()) {
    // The redial is then refused by the transport, in words that name this machine as the device knows it.
    if (options.store.devices.find(peer.device.id)?.revoked) connection.close();
  }
  for (const summary of options.store.active()) conversations.get(summary);
  for (const conversation of conversations.all()) {
    conversations.withdrawRevoked(conversation);
    // The queue may have been waiting for that device's edit.
    conversation.turns.advance();
  }
};
