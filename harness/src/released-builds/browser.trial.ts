// The page works with an engine of the other build, and opens what an earlier release's page stored in the browser.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startBrowser } from '../browser.ts';
import { STORY, type Testbed, test } from '../journeys/testbed.ts';
import { BUNDLE, type Machine } from '../machine.ts';
import { DESKTOP, Tab } from '../web/tab.ts';
import { BUNDLES, startRelay } from './mixed-builds.ts';
import { bundleOf, RELEASES } from './releases.ts';

async function pairPage(testbed: Testbed, remote: Machine, relay: string) {
  const profile = await testbed.own(await startBrowser()).newContext(DESKTOP);
  const { command } = await remote.serve(relay);
  const [link] = await command.says(/http\S+#\S+(?=\n)/);
  const tab = await Tab.open(profile, link);
  await tab.pair();
  await tab.start();
  return { tab, profile, serve: command };
}

test.for([
  { page: 'old', engine: 'new' },
  { page: 'new', engine: 'old' },
] as const)('E5: $page page and relay, $engine engine', async ({ page, engine }, { testbed, expect }) => {
  const remote = testbed.machine({ bundle: BUNDLES[engine] });
  const { tab } = await pairPage(testbed, remote, (await startRelay(testbed.device(), BUNDLES[page])).url);
  await tab.send('story');
  await tab.shows(STORY.start, tab.log);
  testbed.gate.open();
  await tab.shows(STORY.whole, tab.log);
  await tab.send('tally');
  await tab.page.locator('.choices:not([aria-disabled="true"]) .allow').click();
  await tab.shows('Tallied.', tab.log);
  await tab.page.reload();
  await tab.shows('Tallied.', tab.log);
  await tab.send('/files tally.txt');
  await tab.shows(/^ran$/m, tab.page.getByRole('dialog'));
  expect(testbed.prompts()).toEqual(['story', 'tally']);
  expect(tab.faults).toEqual([]);
});

test.for(RELEASES)("E2: a browser's store of %s opens with nothing lost", async (release, { testbed, expect }) => {
  const [remote, host] = [testbed.machine({ bundle: bundleOf(release) }), testbed.device()];
  const relay = await startRelay(host, bundleOf(release));
  const { tab: before, profile, serve } = await pairPage(testbed, remote, relay.url);
  await before.send('hello');
  await before.shows('Noted.', before.log);
  await before.installed();
  serve.child.kill();
  await before.shows('reconnecting to');
  const file = { name: 'unsent.txt', mimeType: 'text/plain', buffer: Buffer.from('Bytes that were waiting.\n') };
  const choosing = before.page.waitForEvent('filechooser');
  await before.button('Attach files').click();
  await (await choosing).setFiles(file);
  await before.shows('unsent.txt');
  await before.send('an unsent message');
  await before.shows('waiting to send');
  await before.field.fill('a draft');
  const address = before.page.url();
  const scriptOf = (tab: Tab) => tab.page.locator('script[src]').first().getAttribute('src');
  const oldScript = await scriptOf(before);
  await before.page.close({ runBeforeUnload: true });

  relay.command.child.kill();
  await relay.command.done;
  await startRelay(host, BUNDLE, new URL(relay.url).port);
  // The service worker serves the old page until it has cached the new one, which it looks for once a page is idle.
  const after = await Tab.open(profile, address);
  await expect
    .poll(() => after.page.reload().then(() => scriptOf(after)), { interval: 5_000, timeout: 60_000 })
    .not.toBe(oldScript);
  for (const text of ['Noted.', 'an unsent message', 'waiting to send']) await after.shows(text);
  await expect.poll(() => after.field.inputValue()).toBe('a draft');

  remote.start(['serve', '--relay', relay.url], { bundle: BUNDLE });
  await after.connected();
  await expect.poll(() => testbed.prompts()).toEqual(['hello', expect.stringContaining('an unsent message')]);
  const [conversation = ''] = readdirSync(join(remote.belayHome, 'conversations'));
  const folder = join(remote.belayHome, 'conversations', conversation, 'attachments');
  expect(readdirSync(folder).map((name) => readFileSync(join(folder, name)))).toEqual([file.buffer]);
  expect(after.faults).toEqual([]);
});
