// Fixtures for tests of the page: a Chromium, and a workerd relay that serves the page.
import type { Browser, BrowserContext, BrowserContextOptions } from 'playwright-core';
import { expect, type TestAPI } from 'vitest';
import { startBrowser } from '../browser.ts';
import { test as journey, type Testbed } from '../journeys/testbed.ts';
import type { Machine } from '../machine.ts';
import { startTestRelay, type TestRelay } from '../relays.ts';
import { type ServingMachine, serveToBrowser } from './serving-machine.ts';
import { PAGE, PHONE, Tab } from './tab.ts';

interface Visit extends ServingMachine {
  readonly profile: BrowserContext;
  /** Opens a tab. Any uncaught error or Content Security Policy violation in it fails the test. */
  open(address: string): Promise<Tab>;
}

interface Fixtures {
  testbed: Testbed;
  shared: { readonly browser: Browser; readonly relay: TestRelay };
  visit(options?: BrowserContextOptions, remote?: Machine): Promise<Visit>;
}

export const test: TestAPI<Fixtures> = journey.extend<Omit<Fixtures, 'testbed'>>({
  shared: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const [browser, relay] = await Promise.all([startBrowser(), startTestRelay('workerd', { page: PAGE })]);
      await use({ browser, relay });
      await Promise.all([browser.close(), relay.close()]);
    },
    { scope: 'file' },
  ],
  visit: async ({ testbed, shared: { browser, relay } }, use) => {
    const tabs: Tab[] = [];
    await use(async (options = PHONE, remote = testbed.machine()) => {
      const [serving, profile] = await Promise.all([
        serveToBrowser(testbed, remote, relay),
        browser.newContext(options).then((context) => testbed.own(context)),
      ]);
      const open = async (address: string): Promise<Tab> => {
        const tab = await Tab.open(profile, address);
        tabs.push(tab);
        return tab;
      };
      return { ...serving, profile, open };
    });
    expect(tabs.flatMap(({ faults }) => faults)).toEqual([]);
  },
});
