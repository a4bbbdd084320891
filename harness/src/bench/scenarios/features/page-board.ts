// Uses the page's board, on a machine with many conversations.
import { addShortConversations, LAST_WORDS } from '../../histories.ts';
import { defineGroup, type Group } from './group.ts';
import { pairPhone } from './phone.ts';
import { time, timeInPage } from './timers.ts';

const CONVERSATIONS = 200;

export const pageBoard: Group = defineGroup({
  name: `The board in the page, with ${CONVERSATIONS} conversations`,
  async prepare(testbed, scale) {
    const machine = await testbed.machine();
    await addShortConversations(machine, 1, CONVERSATIONS * scale);
    const { tab } = await pairPhone(testbed, machine);
    // The board starts with twelve rows.
    const more = `Show more (${(CONVERSATIONS * scale - 12).toLocaleString('en')})`;
    await tab.shows(more);
    return { tab, page: tab.page, more };
  },
  cases: {
    'a reload, to the rows': ({ page, more }) =>
      time(async () => {
        await page.reload({ waitUntil: 'commit' });
        await page.waitForFunction((text) => document.querySelector('nav')?.textContent.includes(text), more);
      }),
    async 'showing more rows'({ tab, page, more }) {
      await page.getByRole('img', { name: 'connected', exact: true }).waitFor();
      return timeInPage(tab.button(more), '.board-rows li:nth-child(50)', '');
    },
    async "a row's last reply"({ tab, page }) {
      const ms = await timeInPage(tab.button(/^Actions for/).first(), '.last-reply', LAST_WORDS);
      await page.keyboard.press('Escape');
      return ms;
    },
    'a letter, to the filtered rows': ({ page }) => timeInPage(page.getByRole('searchbox'), '.found li', '', 'w'),
    async 'a search of all their text'({ page }) {
      const ms = await timeInPage(page.getByRole('searchbox'), '.found h2', 'Nothing matches', 'xylophone');
      await page.getByRole('searchbox').clear();
      return ms;
    },
    async 'opening a conversation'({ tab, page }) {
      const ms = await timeInPage(page.locator('.board-rows a').last(), '[role=log]', LAST_WORDS);
      await tab.leave();
      await tab.log.waitFor({ state: 'detached' });
      return ms;
    },
  },
});
