// A conversation in the page, in a real browser.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Histories, LAST_WORDS } from '../bench/histories.ts';
import { STORY } from '../journeys/testbed.ts';
import { PAUSE } from '../pausing-proxy.ts';
import { test } from './fixtures.ts';
import { DESKTOP } from './tab.ts';

const HOSTILE = [
  '<script>document.title = "ran"</script>',
  'Inline <img src=x onerror="document.title = \'ran\'"> and <b onclick="x">bold</b> &lt;i&gt;',
  '[one](javascript:alert(1)) [two](JaVaScRiPt:alert(1)) <javascript:alert(1)> [three](data:text/html,x)',
  '![a pixel](https://pixel.invalid/p.png) [https://bank.invalid](https://thief.invalid/)',
  'left\u202Eright, in `src/<b>.html`',
  '```html\n<iframe src="https://frame.invalid"></iframe>\n```',
].join('\n\n');

test('S5: hostile Markdown and remote files stay text, under a strict Content Security Policy', async ({
  testbed,
  visit,
  expect,
}) => {
  const { remote, link, profile, open } = await visit(DESKTOP);
  const policy = (await fetch(link)).headers.get('content-security-policy');
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toContain('unsafe-');
  mkdirSync(join(remote.workspace, 'src'));
  writeFileSync(join(remote.workspace, 'src/<b>.html'), '<script>document.title = "ran"</script>');
  testbed.model.script('hostile', [{ text: HOSTILE, chunkSize: 40 }]);
  testbed.model.script('deep', [{ text: `${'>'.repeat(5000)} deep`, chunkSize: 6000 }]);
  const hosts = new Set();
  profile.on('request', (request) => hosts.add(new URL(request.url()).host));
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  await tab.send('<u>hostile</u>');
  await tab.log.getByRole('link', { name: 'src/<b>.html' }).waitFor();
  await tab.log.locator('pre .keyword').first().waitFor();

  const text = await tab.log.innerText();
  for (const literal of ['<u>hostile</u>', '<script>', '<b onclick="x">', ' <i>', '<iframe src', 'leftright']) {
    expect(text).toContain(literal);
  }
  expect(await tab.log.locator('script, img, iframe, b, i, u').count()).toBe(0);
  const links = await tab.log
    .getByRole('link')
    .evaluateAll((all) => all.map((a) => [a.textContent, a.getAttribute('href')]));
  expect(links).toEqual([
    ['a pixel (pixel.invalid)', 'https://pixel.invalid/p.png'],
    ['https://bank.invalid (thief.invalid)', 'https://thief.invalid/'],
    ['src/<b>.html', expect.stringMatching(/^#\//)],
  ]);
  await profile.grantPermissions(['clipboard-read', 'clipboard-write']);
  await tab.send('/copy code');
  await tab.shows('Copied code block 1 of 1');
  expect(await tab.page.evaluate(() => navigator.clipboard.readText())).toMatch(/^<iframe .*<\/iframe>$/);
  await profile.clearPermissions();
  await profile.grantPermissions([]);
  await tab.button('Copy code').click();
  await tab.shows('would not let belay copy', tab.log);
  await tab.send('deep');
  await tab.shows(/>>> deep/, tab.log);

  await tab.send('/files src/<b>.html');
  const files = tab.page.getByRole('dialog');
  await files.getByRole('link', { name: 'attachments' }).click();
  await tab.shows('Nothing here.');
  await tab.button('Close').click();
  await tab.send('/files ghost');
  await files.getByRole('link', { name: 'Browse the workspace' }).click();
  await files.getByRole('link', { name: /^src/ }).click();
  await files.getByRole('link', { name: '<b>.html' }).click();
  await expect.poll(() => files.locator('pre').textContent()).toBe('<script>document.title = "ran"</script>');
  expect([await tab.page.title(), [...hosts]]).toEqual(['<u>hostile</u> · belay', [new URL(link).host]]);
});

test('Back steps through the files sheet, and does not reopen one that was closed', async ({ visit, expect }) => {
  const { link, open } = await visit();
  const tab = await open(link);
  const { page } = tab;
  const files = page.getByRole('dialog');
  await tab.pair();
  await tab.start();
  await tab.button('Files').click();
  await files.waitFor();
  const workspace = page.url();
  await files.getByRole('link', { name: 'attachments' }).click();
  await expect.poll(() => page.evaluate(() => history.state?.depth)).toBe(2);
  await page.goBack();
  // The page's own `replaceState` can make `goBack` resolve before the browser has gone back.
  await expect.poll(() => page.url()).toBe(workspace);
  await files.getByRole('link', { name: 'attachments' }).click();
  await expect.poll(() => page.evaluate(() => history.state?.depth)).toBe(2);
  await page.reload();
  await tab.button('Close').click();
  await files.waitFor({ state: 'detached' });
  const closed = page.url();
  await page.goBack();
  await expect.poll(() => page.url()).not.toBe(closed);
  expect(page.url()).not.toContain('file=');

  await page.goto(workspace);
  await tab.button('Close').click();
  await expect.poll(() => page.url()).toBe(workspace.replace(/\?.*/, ''));
});

test('a stop holds the queue, whose messages can be edited and withdrawn before it goes on', async ({
  testbed,
  visit,
  expect,
}) => {
  const { link, open } = await visit();
  const tab = await open(link);
  const queue = tab.page.getByRole('list', { name: 'Not run yet' }).getByRole('listitem');
  await tab.pair();
  await tab.start();
  await tab.send('story');
  await tab.shows(STORY.start, tab.log);
  await tab.send('one');
  await tab.send('two');
  await tab.shows('queued', queue.filter({ hasText: 'two' }));
  await tab.button('Stop').click();
  await tab.shows('Held since the stop');
  await queue.filter({ hasText: 'one' }).getByRole('button', { name: 'Withdraw' }).click();
  await queue.filter({ hasText: 'two' }).getByRole('button', { name: 'Edit' }).click();
  await expect.poll(() => tab.field.inputValue()).toBe('two');
  await tab.send('three');
  await tab.button('Go on').click();
  await tab.shows('Noted.', tab.log);
  expect(testbed.prompts()).toEqual(['story', 'three']);
});

test('two tabs are two windows, and keys, an input method, paste and drop all reach the composer', async ({
  testbed,
  visit,
  expect,
}) => {
  const { remote, link, profile, open } = await visit(DESKTOP);
  const one = await open(link);
  await one.pair();
  await one.start();
  const { keyboard } = one.page;
  await one.send('story');
  await one.shows(STORY.start, one.log);

  const cdp = await profile.newCDPSession(one.page);
  await one.field.focus();
  await cdp.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  testbed.gate.open();
  await one.shows(STORY.whole, one.log);
  await cdp.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
  await cdp.send('Input.insertText', { text: '日本' });
  await keyboard.press('Shift+Enter');
  await keyboard.type('go');
  expect(await one.field.inputValue()).toBe('日本\ngo');

  const two = await open(one.page.url());
  await one.shows('typing from another window');
  await two.field.fill('in the second');
  await one.shows('in the second');
  await keyboard.type(' on');
  // A held key repeats.
  await keyboard.down('Enter');
  await keyboard.down('Enter');
  await keyboard.up('Enter');
  await two.shows('typing from another window');
  expect(await one.field.inputValue()).toBe('日本\ngo on');

  await two.field.press('Enter');
  await one.shows('typing from another window');
  for (const way of ['dropped', 'pasted']) {
    await one.field.evaluate((field, way) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([way], `${way}.txt`));
      if (way === 'pasted') field.dispatchEvent(new ClipboardEvent('paste', { clipboardData: transfer }));
      else field.dispatchEvent(new DragEvent('drop', { dataTransfer: transfer, bubbles: true }));
    }, way);
    await one.shows(`${way}.txt`);
  }
  await keyboard.press('Enter');
  await expect.poll(() => testbed.prompts()).toEqual(['story', expect.stringMatching(/日本\ngo on.*(ped|ted)\.txt/s)]);

  await keyboard.type('/sta');
  await one.page.getByRole('option', { name: '/status' }).waitFor();
  await one.page.waitForFunction(() => document.querySelectorAll('[role=option]').length === 1);
  await keyboard.press('Enter');
  await one.shows('this one and 1 more');

  writeFileSync(join(remote.workspace, 'notes.md'), 'from the shell');
  await keyboard.type('see  now');
  for (const _ of ' now') await keyboard.press('ArrowLeft');
  await keyboard.insertText('@not');
  await one.shows('notes.md', one.page.getByRole('listbox'));
  await keyboard.press('Tab');
  expect(await one.field.inputValue()).toMatch(/^see @?notes\.md +now$/);
  await one.send('!cat notes.md');
  await one.shows('from the shell', one.log);
  const [exported] = await Promise.all([one.page.waitForEvent('download'), one.send('/export')]);
  expect(readFileSync(await exported.path(), 'utf8')).toContain(STORY.whole);
});

test('C2: scrolling goes to the first message and back in a bounded page, and holds its place as text streams', async ({
  testbed,
  visit,
  expect,
}) => {
  const messages = 300;
  const machine = testbed.machine();
  await new Histories().copyTo(machine, messages);
  testbed.model.script('write at length', [
    { text: `Begun.${PAUSE}${'\n\nAnother paragraph.'.repeat(60)} Over.`, chunkSize: 6 },
  ]);
  const { link, open } = await visit(DESKTOP, machine);
  const tab = await open(link);
  await tab.pair();
  await tab.page.getByRole('listitem').getByRole('link').click();
  await tab.shows(LAST_WORDS, tab.log);

  const travel = (way) =>
    tab.log.evaluate(
      async (log, [way, last]) => {
        const seen = new Set();
        let most = 0;
        for (;;) {
          const blocks = [...log.querySelectorAll('.block')];
          for (const block of log.querySelectorAll('.message, .reply')) seen.add(block.textContent);
          most = Math.max(most, blocks.length);
          if (way === 'up' ? !log.querySelector('.edge') : log.textContent.includes(last)) return [seen.size, most];
          log.scrollTop = way === 'up' ? 0 : log.scrollHeight;
          await new Promise(requestAnimationFrame);
        }
      },
      [way, LAST_WORDS],
    );
  expect(await travel('up')).toEqual([messages, 90]);
  expect(await travel('down')).toEqual([messages, 90]);

  await tab.log.evaluate((log) => log.scrollBy(0, -2000));
  await tab.send('write at length');
  await tab.shows('Begun.', tab.log);
  const fromEnd = () => tab.log.evaluate((log) => Math.round(log.scrollHeight - log.scrollTop - log.clientHeight));
  await expect.poll(fromEnd).toBe(0);
  await tab.log.evaluate((log) => log.scrollBy(0, -200));
  const roots = () => tab.log.getByText(LAST_WORDS).boundingBox();
  const before = await roots();
  testbed.gate.open();
  await tab.shows('Over.', tab.log);
  expect(await roots()).toEqual(before);
  await tab.button('Go to the latest').click();
  await expect.poll(fromEnd).toBe(0);
});

test('C7: a reload restores messages that were not yet in the outbox', async ({ visit, testbed, expect }) => {
  const { link, open } = await visit(DESKTOP);
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  await tab.field.evaluate((field) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(['contents'], 'large.txt'));
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData: transfer }));
  });
  await tab.shows('large.txt');
  // Make reading the stored copy hang, as if the file were too large to read before the reload.
  await tab.page.evaluate(() => {
    const { get } = IDBObjectStore.prototype;
    const unanswered = () => Object.setPrototypeOf(new EventTarget(), IDBRequest.prototype);
    IDBObjectStore.prototype.get = function (key) {
      return this.name === 'shelf' ? get.call(this, key) : unanswered();
    };
  });
  await tab.send('first with file');
  await tab.send('B follow');
  await tab.field.fill('typed next');
  await tab.shows('B follow');
  await tab.page.reload();
  await expect.poll(() => tab.field.inputValue()).toBe('first with file\n\nB follow\n\ntyped next');
  await tab.shows('large.txt');
  await tab.button('Send').click();
  await tab.shows('Noted.', tab.log);
  expect(testbed.prompts()).toEqual([expect.stringContaining('first with file\n\nB follow\n\ntyped next')]);
});

test('`/model son` and Enter picks the listed model, and not the typed word', async ({ testbed, visit }) => {
  const { link, open } = await visit(DESKTOP, testbed.machine({ env: { BELAY_MODEL: 'sonnet' } }));
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  await tab.field.fill('/model son');
  await tab.page.getByRole('option', { name: 'as typed' }).waitFor();
  await tab.field.press('Enter');
  await tab.shows('The model is sonnet from');
});

test('X5: the page changes the mode, approves a plan, and denies a question with a reason', async ({
  testbed,
  visit,
  expect,
}) => {
  testbed.model.script('plan it', [
    { calls: [{ tool: 'propose_plan', args: { plan: 'First **this**.' } }] },
    { calls: [{ tool: 'bash', args: { command: 'npm install' } }] },
  ]);
  const { link, open } = await visit();
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  const picker = tab.page.getByLabel('Mode', { exact: true });
  await picker.selectOption('plan');
  await tab.send('plan it');
  await tab.shows('Go ahead with the plan above, in auto mode?');
  await tab.page.locator('.choices[aria-disabled="false"] .allow').click();
  await tab.shows('Run this command?');
  expect(await picker.inputValue()).toBe('auto');
  await tab.send('no, use pnpm');
  await tab.shows('Noted.');
  expect(testbed.model.requests().at(-1).messages.at(-2).content).toContain('denied this call');
});
