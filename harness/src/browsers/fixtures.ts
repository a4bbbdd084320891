// Fixtures for tests in WebKit and Firefox: the browser, and a workerd relay that serves the page.
import { expect, type TestAPI } from 'vitest';
import { test as journey, type Stage } from '../journeys/stage.ts';
import type { Machine } from '../machine.ts';
import { startTestRelay, type TestRelay } from '../relays.ts';
import { type ServingMachine, serveToBrowser } from '../web/serving-machine.ts';
import { PAGE } from '../web/tab.ts';
import { type BrowserName, launchBrowser } from './launch.ts';
import { DriverTab } from './tab.ts';

/** Each browser widens this to its minimum window width, which still gets the phone layout. */
const PHONE = { width: 360, height: 800 };

interface Visit extends ServingMachine {
  /** The tab starts blank. Any uncaught error or Content Security Policy violation in it fails the test. */
  readonly tab: DriverTab;
  readonly downloads: string;
}

interface Fixtures {
  stage: Stage;
  relay: TestRelay;
  visit(browser: BrowserName, far?: Machine): Promise<Visit>;
}

export const test: TestAPI<Fixtures> = journey.extend<Omit<Fixtures, 'stage'>>({
  relay: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const relay = await startTestRelay('workerd', { page: PAGE });
      await use(relay);
      await relay.close();
    },
    { scope: 'file' },
  ],
  visit: async ({ stage, relay }, use) => {
    const tabs: DriverTab[] = [];
    await use(async (browser, far = stage.machine()) => {
      const { driver, downloads } = stage.own(await launchBrowser(browser));
      await driver.manage().window().setRect(PHONE);
      const serving = await serveToBrowser(stage, far, relay);
      const tab = new DriverTab(driver);
      tabs.push(tab);
      return { ...serving, tab, downloads };
    });
    for (const tab of tabs) expect(await tab.faults()).toEqual([]);
  },
});
