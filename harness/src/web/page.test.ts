// The browser surface, in Chromium against workerd.
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Histories, LAST_WORDS } from '../bench/histories.ts';
import { PAUSE } from '../journeys/gate.ts';
import { open as openTerminal, STORY } from '../journeys/stage.ts';
import { startPushService } from './push-service.ts';
import { test } from './stage.ts';
import { DESKTOP } from './tab.ts';

test('a browser pairs, shares a turn and the keyboard with a terminal, answers a question, and is revoked', async ({
  stage,
  visit,
  expect,
}) => {
  const { far, link, open } = await visit();
  const [tab, terminal] = await Promise.all([open(link), openTerminal(far)]);
  const { page } = tab;
  await tab.shows('as much as an ssh key');
  expect(page.url()).not.toContain('#');
  const code = await page.getByLabel('Code').inputValue();
  await page.getByLabel('Code').fill(code.replace(/\d$/, (digit) => String((Number(digit) + 1) % 10)));
  await tab.button('Pair').click();
  await tab.shows('wrong code');
  await page.getByLabel('Code').fill(code);
  await tab.pair();
  const { devices } = await far.json(['devices']);
  expect(devices).toMatchObject([{ name: 'linux-chrome' }]);
  const exported = page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    const keys = await done((await done(indexedDB.open('belay'))).transaction('keys').objectStore('keys').get('own'));
    await crypto.subtle.exportKey('pkcs8', keys.exchange.privateKey);
  });
  await expect(exported).rejects.toThrow('not extractable');

  await terminal.send('story');
  await page.getByRole('link', { name: /story.*running/ }).click();
  await tab.shows(STORY.start, tab.log);
  await terminal.shows('typing from linux-chrome');
  await tab.field.fill('from the sofa');
  await terminal.shows('typing from linux-chrome: from the sofa');
  await tab.button('Queue').click();
  await terminal.shows('queued from linux-chrome');
  stage.gate.open();
  await Promise.all([tab.shows(STORY.whole, tab.log), tab.shows('Noted.', tab.log), terminal.shows('Noted.')]);

  terminal.type('\r');
  await tab.shows('typing from');
  await terminal.send('tally');
  await page.getByRole('link', { name: 'All conversations' }).click();
  await page.getByRole('link', { name: /waiting for you/ }).click();
  await tab.shows('echo ran >> tally.txt', page.getByRole('region', { name: 'Question' }));
  await tab.field.pressSequentially('y');
  await tab.button(/^allow/).click();
  await Promise.all([tab.shows('Tallied.', tab.log), terminal.shows('Tallied.')]);
  expect(readFileSync(join(far.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');

  // The "y" went to the draft, which follows the person to the terminal.
  await page.getByRole('link', { name: 'All conversations' }).click();
  await terminal.shows('› y');
  await far.run(['devices', 'revoke', 'linux-chrome']);
  await tab.shows('This device was revoked');
});

test('C5: offline, the page reloads with its draft and outbox, and the message then runs once with its file', async ({
  stage,
  visit,
  expect,
}) => {
  const { far, link, network, open } = await visit();
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  await tab.send('first');
  await tab.shows('Noted.', tab.log);
  await tab.installed();
  network.refuse();
  network.reset();
  await tab.shows('reconnecting to');

  const buffer = randomBytes(700_000);
  const choosing = tab.page.waitForEvent('filechooser');
  await tab.send('/attach');
  await (await choosing).setFiles({ name: 'メモ.bin', mimeType: 'application/octet-stream', buffer });
  await tab.shows('メモ.bin');
  await tab.send('second');
  await tab.shows('waiting to send');
  await expect.poll(() => tab.page.locator('.badge').textContent()).toBe('waiting to send');
  await tab.field.fill('a thought');
  await tab.page.reload();
  await Promise.all([tab.shows('Noted.', tab.log), tab.shows('second + メモ.bin'), tab.shows('reconnecting to')]);
  expect(await tab.field.inputValue()).toBe('a thought');

  network.heal();
  await expect.poll(() => tab.log.getByText('Noted.').count()).toBe(2);
  await tab.page.reload();
  await tab.connected();
  expect(stage.prompts()).toEqual(['first', expect.stringContaining('second')]);
  const downloading = tab.page.waitForEvent('download');
  await tab.log.getByRole('link', { name: /メモ\.bin/ }).click();
  await tab.button('Download').click();
  const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');
  expect(digest(readFileSync(await (await downloading).path()))).toBe(digest(buffer));

  await tab.button('Close').click();
  await tab.page.getByRole('dialog').waitFor({ state: 'detached' });

  // A sleeping phone's connection is forgotten on the way, and nothing says so.
  network.stall({ forget: true });
  network.heal();
  await far.run(['chat', '--once', 'while asleep']);
  await tab.page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
  await expect.poll(() => tab.log.textContent()).toContain('while asleep');

  // A conversation begun offline goes out from the list, with no window on it.

  network.refuse();
  network.reset();
  await tab.send('/new');
  await tab.shows('What shall we work on');
  await tab.send('third');
  await tab.page.getByRole('link', { name: 'All conversations' }).click();
  await tab.page.getByRole('link', { name: /third.*waiting to send/ }).waitFor();
  network.heal();
  await expect.poll(() => stage.prompts().slice(3)).toEqual(['third']);
});

const HOSTILE = [
  '<script>document.title = "ran"</script>',
  'Inline <img src=x onerror="document.title = \'ran\'"> and <b onclick="x">bold</b> &lt;i&gt;',
  '[one](javascript:alert(1)) [two](JaVaScRiPt:alert(1)) <javascript:alert(1)> [three](data:text/html,x)',
  '![a pixel](https://pixel.invalid/p.png) [https://bank.invalid](https://thief.invalid/)',
  'left\u202Eright, in `src/<b>.html`',
  '```html\n<iframe src="https://frame.invalid"></iframe>\n```',
].join('\n\n');

test('S5: hostile Markdown and far files stay text, under a policy with nothing unsafe', async ({
  stage,
  visit,
  expect,
}) => {
  const { far, link, profile, open } = await visit(DESKTOP);
  const policy = (await fetch(link)).headers.get('content-security-policy');
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toContain('unsafe-');
  mkdirSync(join(far.workspace, 'src'));
  writeFileSync(join(far.workspace, 'src/<b>.html'), '<script>document.title = "ran"</script>');
  stage.model.script('hostile', [{ text: HOSTILE, chunkSize: 40 }]);
  stage.model.script('deep', [{ text: `${'>'.repeat(5000)} deep`, chunkSize: 6000 }]);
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
  await tab.send('deep');
  await tab.shows(/>>> deep/, tab.log);

  await tab.send('/files');
  const files = tab.page.getByRole('dialog');
  await files.getByRole('link', { name: /^src/ }).click();
  await files.getByRole('link', { name: '<b>.html' }).click();
  await expect.poll(() => files.locator('pre').textContent()).toBe('<script>document.title = "ran"</script>');
  expect([await tab.page.title(), [...hosts]]).toEqual(['<u>hostile</u> · belay', [new URL(link).host]]);
});

test('a stop holds the queue, whose messages can be edited and withdrawn before it goes on', async ({
  stage,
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
  expect(stage.prompts()).toEqual(['story', 'three']);
});

test('two tabs are two windows, and keys, an input method, paste and drop all reach the composer', async ({
  stage,
  visit,
  expect,
}) => {
  const { link, profile, open } = await visit(DESKTOP);
  const one = await open(link);
  await one.pair();
  await one.start();
  const { keyboard } = one.page;
  await one.send('story');
  await one.shows(STORY.start, one.log);

  const cdp = await profile.newCDPSession(one.page);
  await one.field.focus();
  await cdp.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  stage.gate.open();
  await one.shows(STORY.whole, one.log);
  await cdp.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
  await cdp.send('Input.insertText', { text: '日本' });
  await keyboard.press('Shift+Enter');
  await keyboard.type('go');
  expect(await one.field.inputValue()).toBe('日本\ngo');

  const two = await open(one.page.url());
  await one.shows('typing from another window');
  await two.field.fill('in the second');
  await expect.poll(() => one.field.inputValue()).toBe('in the second');
  await keyboard.press('Enter');
  await two.shows('typing from another window');
  expect(await one.field.inputValue()).toBe('日本\ngo');

  await one.field.evaluate((field) => {
    const holding = (name) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([name], name));
      return transfer;
    };
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData: holding('pasted.txt') }));
    field.dispatchEvent(new DragEvent('drop', { dataTransfer: holding('dropped.txt'), bubbles: true }));
  });
  await Promise.all([one.shows('pasted.txt'), one.shows('dropped.txt')]);
  await keyboard.press('Enter');
  await expect.poll(() => stage.prompts()).toEqual(['story', expect.stringMatching(/日本\ngo.*(ped|ted)\.txt/s)]);

  await keyboard.type('/sta');
  await one.page.getByRole('option', { name: '/status' }).waitFor();
  await one.page.waitForFunction(() => document.querySelectorAll('[role=option]').length === 1);
  await keyboard.press('Enter');
  await one.shows('this one and 1 more');
});

test('C2: scrolling goes to the first message and back in a bounded page, and holds its place as text streams', async ({
  stage,
  visit,
  expect,
}) => {
  const messages = 300;
  const machine = stage.machine();
  await new Histories().give(machine, messages);
  stage.model.script('write at length', [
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
          for (const block of blocks) seen.add(block.textContent);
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

  await tab.send('write at length');
  await tab.shows('Begun.', tab.log);
  const fromEnd = () => tab.log.evaluate((log) => Math.round(log.scrollHeight - log.scrollTop - log.clientHeight));
  await expect.poll(fromEnd).toBe(0);
  await tab.log.evaluate((log) => log.scrollBy(0, -200));
  const place = () => tab.log.getByText(LAST_WORDS).boundingBox();
  const before = await place();
  stage.gate.open();
  await tab.shows('Over.', tab.log);
  expect(await place()).toEqual(before);
  await tab.button('Go to the latest').click();
  await expect.poll(fromEnd).toBe(0);
});

test('a push waits while the person is at a terminal, then decrypts, shows, and opens its conversation', async ({
  stage,
  visit,
  expect,
}) => {
  const service = stage.own(await startPushService(stage.device().root));
  const machine = stage.machine({ env: { NODE_EXTRA_CA_CERTS: service.authority } });
  const { far, name, link, profile, open } = await visit({ ...DESKTOP, permissions: ['notifications'] }, machine);
  // Chromium would ask its maker's service for the subscription.
  await profile.addInitScript((subscription) => {
    PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
      globalThis.senderKey = applicationServerKey;
      return { toJSON: () => subscription };
    };
  }, service.subscription);
  const [tab, terminal] = await Promise.all([open(link), openTerminal(far)]);
  await tab.pair();
  await tab.page.getByRole('switch', { name: 'Notifications', checked: false }).click();
  await tab.page.getByRole('switch', { checked: true }).waitFor();

  await terminal.send('tally');
  await terminal.shows('press a key');
  expect(service.received).toEqual([]);
  terminal.type('\x04');
  await expect.poll(() => service.received.length).toBe(1);
  const [{ headers, body }] = service.received;
  const data = service.decrypt(body);
  const push = JSON.parse(data);
  expect(push).toMatchObject({ machine: name, title: `${name}:app`, body: expect.stringContaining('echo ran') });
  const senderKey = await tab.page.evaluate(() => globalThis.senderKey);
  expect(headers).toMatchObject({ 'content-encoding': 'aes128gcm', authorization: expect.stringContaining(senderKey) });

  const cdp = await profile.newCDPSession(tab.page);
  const registered = new Promise((resolve) => cdp.on('ServiceWorker.workerRegistrationUpdated', resolve));
  await cdp.send('ServiceWorker.enable');
  const [{ registrationId }] = (await registered).registrations;
  await cdp.send('ServiceWorker.deliverPushMessage', { origin: new URL(link).origin, registrationId, data });
  const [worker] = profile.serviceWorkers();
  const shown = () => worker.evaluate(async () => (await registration.getNotifications()).map(({ body }) => body));
  await expect.poll(shown).toEqual([push.body]);
  await worker.evaluate(async () => {
    const [notification] = await registration.getNotifications();
    const click = new NotificationEvent('notificationclick', { notification });
    // Only a real click may extend the event or move the focus.
    click.waitUntil = (work) => work.catch(() => {});
    dispatchEvent(click);
  });
  await tab.page.getByRole('region', { name: 'Question' }).waitFor();
  expect(tab.page.url()).toContain(push.conversation);
});

test('`belay relay` serves the page too, which on plain HTTP away from localhost asks for HTTPS', async ({
  stage,
  shared: { browser },
  expect,
}) => {
  const [url] = await stage
    .device()
    .start(['relay', '--listen', '127.0.0.1:0'])
    .says(/http:[^,]+(?=,)/);
  const { headers } = await fetch(url);
  expect(headers.get('content-security-policy')).toContain("script-src 'self';");
  for (const path of ['/_headers', '/..%2Fbelay.js', '/assets/..%2F..%2Fbelay.js', '/absent.js']) {
    expect((await fetch(url + path)).status).toBe(404);
  }
  const page = stage.own(await browser.newPage());
  await page.route('http://relay.test/**', async (route) => {
    await route.fulfill({ response: await route.fetch({ url: url + new URL(route.request().url()).pathname }) });
  });
  await page.goto('http://relay.test/#name=otter-lamp-42&code=42-715-302');
  expect(await page.getByRole('alert').textContent()).toContain('needs HTTPS');
  expect(page.url()).toBe('http://relay.test/');
});
