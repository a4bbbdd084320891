// What a reader sees on a phone: their place in the transcript, the whole of a question, tables and attachments.
import { readFileSync } from 'node:fs';
import { bash } from '../journeys/testbed.ts';
import { PAUSE } from '../pausing-proxy.ts';
import { test } from './fixtures.ts';

const PARAGRAPHS = Array.from({ length: 60 }, (_, at) => `Paragraph ${at}.`).join('\n\n');

test("the reader's place holds through a queued message, an edit and commands", async ({ testbed, visit, expect }) => {
  testbed.model.script('write', [{ text: `${PARAGRAPHS}\n\nNearly.${PAUSE} Over.`, chunkSize: 8 }]);
  const { link, open } = await visit();
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  await tab.send('write');
  await tab.shows('Paragraph 59.', tab.log);
  await tab.log.evaluate((log) => log.scrollTo(0, 600));
  await tab.button('Go to the latest').waitFor();
  const top = () => tab.log.evaluate((log) => log.scrollTop);
  const queue = tab.page.getByRole('list', { name: 'Not run yet' });

  await tab.send('later');
  await tab.shows('queued', queue);
  await tab.button('Edit').click();
  await tab.shows('editing', queue);
  await tab.send('sooner');
  await tab.shows('sooner', queue);
  await tab.send('/status');
  await tab.button('Dismiss').waitFor();
  await Promise.all([tab.page.waitForEvent('download'), tab.send('/export')]);
  await tab.shows('in your downloads');
  expect(await top()).toBe(600);
  await tab.send('/older');
  await expect.poll(top).toBe(0);
});

test('a command cannot be allowed until its end has been seen, and a short screen gives it room', async ({
  testbed,
  visit,
  expect,
}) => {
  const steps = Array.from({ length: 40 }, (_, at) => `echo step ${at}`);
  testbed.model.script('long', [bash([...steps, 'rm -rf build'].join('\n')), { text: 'Ran.' }]);
  const { link, open } = await visit();
  const tab = await open(link);
  const { page } = tab;
  await tab.pair();
  await tab.start();
  await tab.send('long');
  const more = tab.button('Read to the end to allow');
  await more.waitFor();
  await page.locator('.choices[aria-disabled=false]').waitFor();
  expect(await tab.button(/^allow/).getAttribute('disabled')).not.toBeNull();
  await tab.checkScreen('long-question');

  const body = page.locator('.question-body');
  const lines = () => body.evaluate((body) => body.clientHeight / body.querySelector('span').offsetHeight);
  const withKeyboard = { width: 390, height: 400 };
  const landscape = { width: 740, height: 340 };
  for (const size of [withKeyboard, landscape]) {
    await page.setViewportSize(size);
    await expect.poll(() => page.evaluate(() => document.body.offsetHeight)).toBe(size.height);
    await tab.checkScreen('short-question');
    expect(await lines()).toBeGreaterThan(7);
  }
  await more.click();
  expect(await body.evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(0);
  await body.evaluate((body) => body.scrollTo(0, body.scrollHeight));
  await tab.button(/^allow/).click();
  await tab.shows('Ran.');
});

test('a wide table shows that it has more, and a sent photo keeps its name and gets a thumbnail', async ({
  testbed,
  visit,
  expect,
}) => {
  const row = (cell) => `|${` ${cell} |`.repeat(5)}`;
  const table = [row('Option'), row('-'), row('keeps the order of all the messages')].join('\n');
  testbed.model.script('compare', [{ text: table, chunkSize: 400 }]);
  const { link, network, open } = await visit();
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  await tab.installed();
  const choosing = tab.page.waitForEvent('filechooser');
  await tab.button('Attach files').click();
  const buffer = readFileSync(new URL('../../../docs/guide/browser.png', import.meta.url));
  await (await choosing).setFiles({ name: 'holiday photo.png', mimeType: 'image/png', buffer });
  await tab.shows('holiday photo.png');
  await tab.checkScreen('tray');
  await tab.send('compare');
  await tab.log.getByRole('link', { name: /^holiday photo\.png/ }).waitFor();
  const thumbnailWidth = () => tab.log.locator('.thumbnail img').evaluate(({ naturalWidth }) => naturalWidth);
  await expect.poll(thumbnailWidth).toBe(360);

  const cue = tab.log.getByTitle('more columns');
  await cue.waitFor();
  expect((await tab.log.getByRole('cell').first().boundingBox()).height).toBeLessThan(70);
  await tab.checkScreen('table');
  await tab.log.getByRole('cell').last().scrollIntoViewIfNeeded();
  await cue.waitFor({ state: 'detached' });

  network.refuse();
  network.reset();
  await tab.page.reload();
  await expect.poll(thumbnailWidth).toBe(360);
});

test('a huge line arrives whole, fits the screen, and is copied as it was written', async ({
  testbed,
  visit,
  expect,
}) => {
  const [line, code] = ['Words, 漢字 and 😀 go on. '.repeat(1000).trim(), '[1,"😀"],'.repeat(3000)];
  testbed.model.script('write', [{ text: `${line}\n\n\`\`\`\n${code}\n\`\`\`\nOver.`, chunkSize: 4000, delay: 20 }]);
  const { link, open } = await visit();
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  await tab.send('write');
  await tab.shows('Over.', tab.log);
  const copy = (selector) =>
    tab.log
      .locator(selector)
      .first()
      .evaluate((element) => {
        getSelection().selectAllChildren(element);
        return getSelection().toString().trimEnd();
      });
  expect(await copy('.markdown p')).toBe(line);
  expect(await copy('.markdown pre')).toBe(code);
  expect(await tab.log.evaluate((log) => log.scrollWidth - log.clientWidth)).toBe(0);
  expect((await tab.log.locator('pre').boundingBox()).height).toBeLessThan(100);
});
