// Encrypts news to each subscribed device (RFC 8291), and hands it to that device's push service.
import { basename } from 'node:path';
import { messageOf, type Push, type Subscription } from '@belay/wire';
import type { Engine } from '../engine.ts';
import type { Sender } from './notifier.ts';

/** How long a push service keeps it for a phone that is switched off. */
const KEPT_SECONDS = 24 * 60 * 60;
const RETRY_MS = [1_000, 10_000, 60_000, 300_000];
const GONE = [404, 410];
const BUSY = [408, 429];

interface Failure {
  readonly cause: string;
  readonly mayPass: boolean;
}

export function senderOf(engine: Engine): Sender {
  const { store, post, log, clock } = engine.options;

  async function attempt(device: string, subscription: Subscription, push: Push): Promise<Failure | undefined> {
    const { buildPushPayload } = await import('@block65/webcrypto-web-push');
    const message = { data: { ...push }, options: { ttl: KEPT_SECONDS, urgency: 'high' as const } };
    const { endpoint, keys, vapid } = subscription;
    const { headers, body } = await buildPushPayload(message, { endpoint, keys, expirationTime: null }, vapid);
    const answer = await post?.(new URL(endpoint), headers, body, engine.service?.environment ?? {}).catch(messageOf);
    if (typeof answer === 'string') return { cause: answer, mayPass: true };
    if (answer === undefined || answer < 300) return undefined;
    if (!GONE.includes(answer)) {
      return { cause: `its service answered ${answer}`, mayPass: answer >= 500 || BUSY.includes(answer) };
    }
    if (store.subscriptions.all().get(device)?.endpoint === endpoint) store.subscriptions.set(device, undefined);
    return undefined;
  }

  async function deliver(device: string, push: Push, stands: () => boolean): Promise<void> {
    for (let retries = 0; stands(); retries++) {
      // The device may have been revoked during the wait (S4).
      const subscription = store.subscriptions.all().get(device);
      const failure = subscription && (await attempt(device, subscription, push));
      if (!failure) return;
      const wait = RETRY_MS[retries];
      if (!failure.mayPass || wait === undefined) throw new Error(failure.cause);
      await new Promise<void>((resolve) => clock.after(wait, resolve));
    }
  }

  return {
    wanted: () => engine.service !== undefined && store.subscriptions.all().size > 0,
    send(conversation, news, stands): void {
      const machine = engine.service?.state.name;
      const summary = store.find(conversation);
      if (!machine || !summary) return;
      const body = news.kind === 'question' ? news.text : `The turn has ended.\n${summary.title}`;
      const push = { machine, conversation, title: `${machine}:${basename(summary.workspace)}`, body };
      const wanted = (): boolean => stands() && engine.service !== undefined;
      for (const device of store.subscriptions.all().keys()) {
        deliver(device, push, wanted).catch((error) => log(`A push was not sent: ${messageOf(error)}`));
      }
    },
  };
}
