// Encrypts a push notification for each subscribed device (RFC 8291), and posts it to that device's push service.
import { basename } from 'node:path';
import { messageOf, type Push, type Subscription } from '@belay/wire';
import type { EngineOptions } from '../options.ts';
import type { RelayService } from '../relay-service.ts';
import type { PushSender } from './notifier.ts';

/** How long a push service keeps a notification for a phone that is switched off. */
const TTL_SECONDS = 24 * 60 * 60;
const RETRY_MS = [1_000, 10_000, 60_000, 300_000];
const GONE_STATUSES = [404, 410];
const BUSY_STATUSES = [408, 429];

interface Failure {
  readonly cause: string;
  readonly isRetryable: boolean;
}

export function createPushSender(
  { store, post, log, clock }: Pick<EngineOptions, 'store' | 'post' | 'log' | 'clock'>,
  relay: Pick<RelayService, 'state' | 'environment'>,
): PushSender {
  async function attempt(device: string, subscription: Subscription, push: Push): Promise<Failure | undefined> {
    const { buildPushPayload } = await import('@block65/webcrypto-web-push');
    const message = { data: { ...push }, options: { ttl: TTL_SECONDS, urgency: 'high' as const } };
    const { endpoint, keys, vapid } = subscription;
    const { headers, body } = await buildPushPayload(message, { endpoint, keys, expirationTime: null }, vapid);
    const status = await post?.(new URL(endpoint), headers, body, relay.environment).catch(messageOf);
    if (typeof status === 'string') return { cause: status, isRetryable: true };
    if (status === undefined || status < 300) return undefined;
    if (!GONE_STATUSES.includes(status)) {
      return { cause: `its service answered ${status}`, isRetryable: status >= 500 || BUSY_STATUSES.includes(status) };
    }
    if (store.subscriptions.all().get(device)?.endpoint === endpoint) store.subscriptions.set(device, undefined);
    return undefined;
  }

  async function deliver(device: string, push: Push, isCurrent: () => boolean): Promise<void> {
    for (let retries = 0; isCurrent() && relay.state; retries++) {
      // Look the subscription up again, since the device may have been revoked during the wait (S4).
      const subscription = store.subscriptions.all().get(device);
      const failure = subscription && (await attempt(device, subscription, push));
      if (!failure) return;
      const wait = RETRY_MS[retries];
      if (!failure.isRetryable || wait === undefined) throw new Error(failure.cause);
      await new Promise<void>((resolve) => clock.after(wait, resolve));
    }
  }

  return {
    hasSubscribers: () => relay.state !== undefined && store.subscriptions.all().size > 0,
    send(conversation, event, isCurrent): void {
      const machine = relay.state?.name;
      const summary = store.find(conversation);
      if (!machine || !summary) return;
      const body = event.kind === 'question' ? event.text : `The turn has ended.\n${summary.title}`;
      const push = { machine, conversation, title: `${machine}:${basename(summary.workspace)}`, body };
      for (const device of store.subscriptions.all().keys()) {
        deliver(device, push, isCurrent).catch((error) => log(`A push was not sent: ${messageOf(error)}`));
      }
    },
  };
}
