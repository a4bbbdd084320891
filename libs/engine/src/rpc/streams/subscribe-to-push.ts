// Stores or removes a device's Web Push subscription.
import { refusals } from '@belay/wire';
import type { StreamHandler } from '../handler.ts';

export const subscribeToPush: StreamHandler<'push', 'store'> = ({ store, caller }, { subscription }) => {
  if (subscription && URL.parse(subscription.endpoint)?.protocol !== 'https:') throw refusals.pushEndpoint();
  store.subscriptions.set(caller.device.id, subscription);
};
