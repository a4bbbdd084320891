// How a device hears of conversations that it does not have open: on a stream, or by Web Push.
import * as z from 'zod/mini';
import { nothing } from './fields.ts';

/** A turn that lasts this long is one that a person walks away from. */
export const LONG_TURN_MS = 15_000;
/** A window with a person at it says so this often at most, and only when they do something. */
export const ATTENTION_MS = 20_000;

const text = z.string().check(z.maxLength(2048));

export const subscriptionSchema = z.object({
  endpoint: text,
  keys: z.object({ p256dh: text, auth: text }),
  /** A browser has one subscription, for one sender's key. So the device makes that key and lends it to each engine. */
  vapid: z.object({ subject: text, publicKey: text, privateKey: text }),
});
export type Subscription = z.infer<typeof subscriptionSchema>;

/** What a push holds, once the device has decrypted it. */
export interface Push {
  readonly machine: string;
  readonly conversation: string;
  readonly title: string;
  readonly body: string;
}

export const pushRequests = {
  /** Where this device's pushes go from now on. With no subscription, nowhere. */
  push: z.object({ subscription: z.optional(subscriptionSchema) }),
  /** A conversation's summary each time that it starts or ceases to run or wait, for as long as the stream lasts. */
  watch: nothing,
};

/** A person has just used this window, or has put it away. */
export const attention = z.object({ present: z.boolean() });
