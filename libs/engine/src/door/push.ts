// Requests for word of conversations that the device does not have open.
import { refusals } from '@belay/wire';
import type { Method } from './method.ts';

const push: Method<'push'> = ({ engine, visitor }, { subscription }) => {
  if (subscription && URL.parse(subscription.endpoint)?.protocol !== 'https:') throw refusals.pushEndpoint();
  engine.options.store.subscriptions.set(visitor.peer.device.id, subscription);
};

const watch: Method<'watch'> = async ({ engine, stream }) => {
  const stop = engine.conversations.changes.listen((conversation) => {
    const summary = engine.options.store.find(conversation);
    if (summary) stream.send({ type: 'conversations', conversations: [summary] });
  });
  try {
    while (await stream.next({}));
  } finally {
    stop();
  }
};

export const PUSH = { push, watch };
