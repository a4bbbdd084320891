// The page with a real keyboard: focus, Escape, the page keys and the completion menu. Also drafts that windows leave.
import { BEAT_MS } from '@belay/wire';
import { open as openTerminal, STORY } from '../journeys/testbed.ts';
import { test } from './fixtures.ts';
import { DESKTOP } from './tab.ts';

test('keys reach the composer after an answer, scroll the transcript, and do only what was asked', async ({
  testbed,
  visit,
  expect,
}) => {
  testbed.model.script('write', [{ text: `${'A paragraph.\n\n'.repeat(60)}Over.`, chunkSize: 400 }]);
  const { link, open } = await visit(DESKTOP);
  const tab = await open(link);
  const { page } = tab;
  await tab.pair();
  await tab.start();
  await tab.send('tally');
  await page.locator('.choices[aria-disabled=false]').waitFor();
  await tab.field.press('Shift+Tab');
  await page.keyboard.press('y');
  await tab.shows('Tallied.', tab.log);
  await page.keyboard.type('write');
  expect(await tab.field.inputValue()).toBe('write');
  await page.keyboard.press('Enter');
  await tab.shows('Over.', tab.log);
  await page.keyboard.press('PageUp');
  await tab.button('Go to the latest').waitFor();
  await page.keyboard.press('PageDown');
  await page.keyboard.press('PageDown');
  await tab.button('Go to the latest').waitFor({ state: 'detached' });

  await tab.send('story');
  await tab.shows(STORY.start, tab.log);
  await tab.send('/nonsense');
  await page.getByRole('alert').waitFor();
  await tab.field.press('Escape');
  await page.getByRole('alert').waitFor({ state: 'detached' });
  testbed.gate.open();
  await tab.shows(STORY.whole, tab.log);

  // Enter does not take an argument that the menu has only suggested.
  await tab.field.fill('/files ');
  await tab.shows('tally.txt', page.getByRole('listbox'));
  await tab.field.press('Enter');
  await page.getByRole('dialog').getByLabel('Filter').waitFor();
  await tab.button('Close').click();
  const before = page.url().replace(/\?.*/, '');
  await page.waitForURL(before);
  await tab.field.fill('/fork ');
  await tab.field.press('Enter');
  await page.waitForURL((url) => url.href !== before);
  await tab.shows(/:app · /);
});

test("C7: a closed terminal's draft is offered beside the page's own, and neither is lost", async ({
  testbed,
  visit,
  expect,
}) => {
  const { remote, link, open } = await visit();
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  await tab.send('first');
  await tab.shows('Noted.', tab.log);
  await tab.field.fill('from the phone');
  const terminal = await openTerminal(remote);
  terminal.type('from the desk');
  await tab.shows('from the desk');
  await terminal.kill();
  await tab.shows('Another draft');
  await tab.checkScreen('left-draft');
  await tab.button('Swap drafts').click();
  await expect.poll(() => tab.field.inputValue()).toBe('from the desk');
  await tab.button('Send').click();
  await tab.button('Open draft').click();
  await expect.poll(() => tab.field.inputValue()).toBe('from the phone');
  await expect.poll(() => testbed.prompts()).toEqual(['first', 'from the desk']);
  expect(await tab.page.getByText('Another draft').count()).toBe(0);
});

test('C7, T4: a tab that is closed before the beat leaves its text for the next window', async ({ visit }) => {
  const { remote, link, open } = await visit();
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  await tab.send('first');
  await tab.shows('Noted.', tab.log);
  await tab.page.waitForFunction((beatMs) => Date.now() % beatMs < beatMs / 5, BEAT_MS);
  await tab.field.fill('the last words');
  await tab.page.close({ runBeforeUnload: true });
  await (await openTerminal(remote)).shows('the last words');
});
