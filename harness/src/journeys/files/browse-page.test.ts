// The page that `/files` opens for browsing a remote workspace, in Chromium.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startBrowser } from '../../browser.ts';
import { browseAddress, giveViewer } from '../../viewer.ts';
import { open, test } from '../testbed.ts';

const SCRIPT = `<script>document.title = 'ran'; fetch('upload?name=ran', { method: 'PUT' })</script>`;
const MARKUP_NAME = '<img src=x onerror=alert(1)>';

test('the page browses, previews, downloads and uploads, and never runs markup from remote files', async ({
  testbed,
  expect,
}) => {
  const [browser, { remote, local, at }] = await Promise.all([
    startBrowser().then((it) => testbed.own(it)),
    testbed.pair(),
  ]);
  const there = (path) => join(remote.workspace, path);
  mkdirSync(there('src/deep'), { recursive: true });
  writeFileSync(there('a10.txt'), 'x'.repeat(2048));
  writeFileSync(there('a9.txt'), '');
  writeFileSync(there(MARKUP_NAME), '');
  writeFileSync(there('src/deep/page.html'), `<h1>far</h1>\r\n${SCRIPT}`);
  writeFileSync(
    there('src/logo.svg'),
    `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">${SCRIPT}</svg>`,
  );
  giveViewer(local);
  const address = await browseAddress(await open(local, at));
  const page = await browser.newPage();
  const complaints = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => complaints.push(message.text()));
  const follow = async (name) => {
    await Promise.all([page.waitForEvent('load'), page.getByRole('link', { name }).click()]);
  };
  const names = () => page.locator('.rows b').allTextContents();

  await page.goto(address);
  expect(await names()).toEqual(['src', MARKUP_NAME, 'a9.txt', 'a10.txt']);
  expect(await page.locator('.rows li').last().innerText()).toMatch(/2\.0 KiB\s+.*\d\d:\d\d/);
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toBe(light);

  await follow('folder src');
  await follow('deep');
  await follow('page.html');
  expect(await page.locator('.crumbs > *').allTextContents()).toEqual(['app', 'src', 'deep', 'page.html']);
  expect(await page.locator('code').textContent()).toBe(`<h1>far</h1>\n${SCRIPT}`);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download').click()]);
  expect(download.suggestedFilename()).toBe('page.html');
  expect(readFileSync(await download.path())).toEqual(readFileSync(there('src/deep/page.html')));

  await follow('src');
  await follow('logo.svg');
  expect(await page.locator('img').evaluate((image) => image.naturalWidth)).toBe(40);
  await expect(page.goto(`${address}bytes?path=src/logo.svg`)).rejects.toThrow('Download is starting');
  expect(await page.title()).toContain('logo.svg');

  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(['dropped'], 'メモ.txt'));
    return transfer;
  });
  await page.dispatchEvent('body', 'dragover', { dataTransfer });
  expect(await page.getByText('Drop to upload').isVisible()).toBe(true);
  await page.dispatchEvent('body', 'drop', { dataTransfer });
  await follow('Saved in Attachments');
  expect(await page.locator('code').textContent()).toBe('dropped');
  const [conversation] = readdirSync(join(remote.belayHome, 'conversations'));
  const landed = readdirSync(join(remote.belayHome, 'conversations', conversation, 'attachments'));
  expect(landed).toEqual([expect.stringMatching(/-メモ\.txt$/)]);
  expect([testbed.prompts(), complaints]).toEqual([[], []]);

  await page.goto(`${address}?path=/etc/passwd`);
  expect(await page.getByRole('alert').textContent()).toContain('/etc/passwd leads outside');
});
