// Encrypts news to each subscribed device (RFC 8291), and hands it to that device's push service.
import { basename } from 'node:path';
import { messageOf, type Push, type Subscription } from '@belay/wire';
import type { Engine } from '../engine.ts';
import type { News, Sender } from './notifier.ts';

/** How long a push service keeps it for a phone that is switched off. */
const KEPT_SECONDS = 24 * 60 * 60;
const GONE = [404, 410];

export function senderOf(engine: Engine): Sender {
  const { store, post, log } = engine.options;

  async function deliver(device: string, subscription: Subscription, push: Push): Promise<void> {
    const { buildPushPayload } = await import('@block65/webcrypto-web-push');
    const message = { data: { ...push }, options: { ttl: KEPT_SECONDS, urgency: 'high' as const } };
    const { endpoint, keys, vapid } = subscription;
    const { headers, body } = await buildPushPayload(message, { endpoint, keys, expirationTime: null }, vapid);
    const status = (await post?.(new URL(endpoint), headers, body, engine.service?.environment ?? {})) ?? 0;
    if (!GONE.includes(status) && status >= 300) throw new Error(`its service answered ${status}`);
    if (GONE.includes(status) && store.subscriptions.all().get(device)?.endpoint === endpoint) {
      store.subscriptions.set(device, undefined);
    }
  }

  return {
    wanted: () => engine.service !== undefined && store.subscriptions.all().size > 0,
    send(conversation: string, news: News): void {
      const machine = engine.service?.state.name;
      const summary = store.find(conversation);
      if (!machine || !summary) return;
      const body = news.kind === 'question' ? news.text : `The turn has ended.\n${summary.title}`;
      const push = { machine, conversation, title: `${machine}:${basename(summary.workspace)}`, body };
      for (const [device, subscription] of store.subscriptions.all()) {
        deliver(device, subscription, push).catch((error) => log(`A push was not sent: ${messageOf(error)}`));
      }
    },
  };
}
