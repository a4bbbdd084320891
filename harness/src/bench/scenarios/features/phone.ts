// Opens the page in Chromium at a phone's size, through workerd.
import { invitationLink } from '@belay/relay/ends';
import type { BrowserContext } from 'playwright-core';
import { startBrowser } from '../../../browser.ts';
import type { Machine } from '../../../machine.ts';
import { startTestRelay } from '../../../relays.ts';
import { PAGE, PHONE, Tab } from '../../../web/tab.ts';
import type { Testbed } from '../../testbed.ts';

interface Phone {
  readonly profile: BrowserContext;
  /** A tab that is paired with the machine, and shows the board. */
  readonly tab: Tab;
}

export async function pairPhone(testbed: Testbed, machine: Machine): Promise<Phone> {
  const relay = testbed.own(await startTestRelay('workerd', { page: PAGE }));
  const { name, code } = await machine.serve(relay.url);
  const profile = await testbed.own(await startBrowser()).newContext(PHONE);
  const tab = await Tab.open(profile, invitationLink({ name, code, relay: relay.url }));
  await tab.pair();
  await tab.installed();
  return { profile, tab };
}
