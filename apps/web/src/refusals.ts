// The error messages for problems that only a browser can have, and its next steps for the others.
import { type Advice, describeError } from '@belay/client';
import { final, messageOf, type Refusal, retryable } from '@belay/wire';

export const pageRefusals = {
  insecure: (): Refusal =>
    final('insecure', 'belay needs HTTPS here, since a browser keeps no keys on plain HTTP: put the relay behind TLS.'),
  oldBrowser: (): Refusal =>
    final('old-browser', 'This browser is too old: belay needs Chrome 137, Firefox 136, Safari or iOS 18.4, or later.'),
  notFetched: (): Refusal =>
    retryable('not-fetched', 'This part of the page could not be fetched: check the network, and reload.'),
  unreadableKey: (): Refusal =>
    retryable(
      'unreadable-key',
      "This browser cannot read its key: restart it, and if that fails, clear this site's data and pair again.",
    ),
  storage: (error: unknown): Refusal =>
    error instanceof DOMException && error.name === 'QuotaExceededError'
      ? retryable('disk-full', 'This browser has no room left for belay: free some space on this device.')
      : retryable('store', `This browser's storage cannot be used (${messageOf(error)}): reload, and allow site data.`),
  unreadable: (name: string): Refusal =>
    final('unreadable', `${name} cannot be read: if it is a folder, attach an archive of it, or its files.`),
  noClipboard: (): Refusal =>
    final('no-clipboard', 'This browser would not let belay copy: select the text, and copy it by hand.'),
  noPush: (): Refusal =>
    final('no-push', 'This browser has no notifications here: on an iPhone, add belay to the Home Screen first.'),
  pushBlocked: (): Refusal =>
    final('push-blocked', "Notifications are blocked: allow them in the browser's settings for this site."),
  pushFailed: (error: unknown): Refusal =>
    retryable('push-failed', `The browser's push service refused (${messageOf(error)}): check the network.`),
};

/** These replace the next steps that assume a terminal on this device. */
export const PAGE_ADVICE: Advice = {
  'bad-machine-name': 'use the name that `belay serve` prints on the machine, like otter-lamp-42',
  'engine-stopped': 'run `belay serve` on that machine, and then reload this page',
  'file-too-large': 'split it, or copy it to the machine another way',
  'moved-unknown': 'pair this browser with that machine',
  'moved-unreachable': 'this page follows once `belay serve` is running there',
  'no-conversation': 'pick one from the list',
  removed: 'pick another from the list, or start a new one',
  version: 'update the older of the machine and the relay that serves this page, and then reload',
};

export const describePageError = (error: unknown): string => describeError(error, PAGE_ADVICE);
