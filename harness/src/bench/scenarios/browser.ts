// Measures the browser page: its size, how fast it opens a long conversation, and whether scrolling back makes it grow.
import { gzipSync } from 'node:zlib';
import { invitationLink } from '@belay/relay/ends';
import type { Page } from 'playwright-core';
import { startBrowser } from '../../browser.ts';
import { startTestRelay } from '../../relays.ts';
import { PAGE, PHONE, Tab } from '../../web/tab.ts';
import { describeLength, LAST_WORDS, LONGEST } from '../histories.ts';
import { type Row, type Scenario, withLimit } from '../scenario.ts';

const RUNS = 7;
const STEPS = 40;

export const browser: Scenario = {
  about: 'the page in Chromium at 360 px, served by workerd',
  async run(testbed): Promise<Row[]> {
    const relay = testbed.own(await startTestRelay('workerd', { page: PAGE }));
    const { name, code } = await (await testbed.machine({ messages: LONGEST })).serve(relay.url);
    const profile = await testbed.own(await startBrowser()).newContext(PHONE);

    const fetched: Promise<Buffer>[] = [];
    profile.on('response', (response) => {
      const forOffline = response.request().serviceWorker() !== null;
      if (!forOffline) fetched.push(response.body());
    });
    const tab = await Tab.open(profile, invitationLink({ name, code, relay: relay.url }));
    await tab.button('Pair').waitFor();
    const bytes = (await Promise.all(fetched)).reduce((sum, body) => sum + gzipSync(body).length, 0);
    profile.removeAllListeners('response');

    await tab.pair();
    await tab.page.getByRole('listitem').getByRole('link').first().click();
    await tab.shows(LAST_WORDS, tab.log);
    await tab.installed();
    const opens: number[] = [];
    for (let run = 0; run < RUNS; run++) opens.push(await timeReturn(tab));
    const elements = await scrollBack(tab.page);
    const most = (samples: number[]): number => Math.max(...samples);
    const [early, late] = [elements.slice(0, STEPS / 2), elements.slice(STEPS / 2)];
    const flat = { wanted: 'within 10% of the first half', met: most(late) < 1.1 * most(early) };
    return [
      withLimit(150, { name: 'fetched before the first screen, gzipped', unit: 'KB', samples: [bytes / 1000] }),
      withLimit(300, { name: `return visit to the last of ${describeLength(LONGEST)}`, unit: 'ms', samples: opens }),
      { name: `elements over the first ${STEPS / 2} steps back`, unit: 'elements', samples: early },
      { name: `elements over the next ${STEPS / 2}`, unit: 'elements', samples: late, target: flat },
    ];
  },
};

/** Times a return visit, from the start of the navigation to the end of the first frame with the last message. */
async function timeReturn(tab: Tab): Promise<number> {
  await tab.connected();
  const address = tab.page.url();
  await tab.page.goto('about:blank');
  const script = await tab.page.addInitScript((words) => {
    const look = (): void => {
      if (!document.querySelector('[role=log]')?.textContent.includes(words)) requestAnimationFrame(look);
      else setTimeout(() => console.log(`shown ${performance.now()}`));
    };
    look();
  }, LAST_WORDS);
  const shown = tab.page.waitForEvent('console', (line) => line.text().startsWith('shown '));
  await tab.page.goto(address);
  const ms = Number((await shown).text().split(' ')[1]);
  await script.dispose();
  return ms;
}

/** Scrolls back, and returns the number of elements in the page after each batch of earlier messages has loaded. */
function scrollBack(page: Page): Promise<number[]> {
  return page.getByRole('log').evaluate(async (log, steps) => {
    const counts: number[] = [];
    while (counts.length < steps) {
      const first = log.querySelector('.block');
      log.scrollTop = 0;
      while (log.querySelector('.block') === first) await new Promise(requestAnimationFrame);
      counts.push(document.querySelectorAll('*').length);
    }
    return counts;
  }, STEPS);
}
