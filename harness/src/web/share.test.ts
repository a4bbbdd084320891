// Sharing, through workerd: an owner, a guest in a terminal and a guest in Chromium.
import { readInvitation, watch } from '../journeys/sharing.ts';
import { bash, CONNECTED, open, STORY, talk } from '../journeys/testbed.ts';
import { test } from './fixtures.ts';
import { DESKTOP } from './tab.ts';

const otherThan = (code) => (code === '00-000-000' ? '11-111-111' : '00-000-000');

test('M4: a terminal guest watches live and does nothing else, across a restart, until the share ends', async ({
  testbed,
  shared: { relay },
  expect,
}) => {
  const [remote, laptop] = [testbed.machine(), testbed.device()];
  const owner = await open(remote, [], { columns: 140 });
  await talk(owner, 'an early message');
  await owner.send('/share yes');
  await owner.shows('is not serving through one: run `belay serve --detach --relay URL` there');

  // The guest's device is also paired, with a code that is older than the invitation.
  const serving = await remote.serve(relay.url);
  await owner.send('/share 2h');
  await owner.shows(/A guest reads the whole transcript.*› \/share yes 2h/s);
  expect((await remote.json(['devices'])).guests).toEqual([]);
  owner.type('\r');
  const { link, code } = await readInvitation(owner);
  await owner.shows(/expire\s+in\s+2h/);
  const at = ['--at', serving.name, '--relay', relay.url];
  expect((await laptop.run(['ls', ...at], { input: `${code}\n` })).stderr).toContain('wrong code');
  await laptop.pair(serving, relay.url);

  const guest = await watch(laptop, { link, code: otherThan(code) }, 'reviewer');
  await guest.shows('(2 left)');
  await remote.killEngine();
  await expect.poll(async () => (await laptop.run(['ls', ...at])).status).toBe(0);
  guest.type(`${otherThan(code)}\r`);
  await guest.shows('(1 left)');
  guest.type(`${code}\r`);
  await guest.shows(/an early message.*Watching as a guest/s);
  await owner.shows('reviewer watching');
  const second = await watch(testbed.device(), { link, code }, 'latecomer');
  await second.shows('has been used on another device');

  await owner.send('story');
  await guest.shows(STORY.start);
  guest.type('\x1b');
  await guest.shows('a guest can only read');
  testbed.gate.open();
  await guest.shows(STORY.whole);
  await owner.send('tally');
  await guest.shows("waiting for the owner's answer");
  guest.type('y');
  await owner.answer('n');
  await guest.shows(/denied.*Tallied/s);
  await remote.killEngine();
  await owner.send('after the restart');
  await guest.shows(/after the restart.*Noted/s);
  owner.type('an unsent draft');
  await owner.shows(/› an unsent draft.*reviewer watching/s);
  await guest.shows(CONNECTED);
  expect(guest.text).not.toMatch(/allow \(y\)|esc stops|unsent draft|›|ctrl-r/);

  const [{ id }] = (await laptop.json(['ls', ...at])).conversations;
  expect(await remote.json(['devices'])).toMatchObject({
    devices: [{}],
    guests: [{ name: 'guest:reviewer', conversation: id, joined: true }],
  });
  await laptop.output(['share', id, '--end', ...at]);
  await guest.shows('The owner has ended this share');
  expect(await guest.exited).toBe(1);
  await owner.loses(/reviewer watching|shared ·/);
  await laptop.window(['watch', link]).shows('The owner has ended this share');

  const visitor = testbed.device();
  const visiting = await watch(visitor, await laptop.json(['share', id, '--for', '7d', ...at]), 'visitor');
  await visiting.shows('Watching as a guest');
  visiting.type('q');
  expect(await visiting.exited).toBe(0);
  expect((await visitor.json(['machines'])).machines).toEqual([]);
});

test('M4: a browser is the guest of two conversations, and is cut off from each alone', async ({
  testbed,
  visit,
  expect,
}) => {
  const { remote, open: openTab, link: pairingLink, network } = await visit(DESKTOP);
  testbed.model.script('count', [bash('seq 3000'), { text: 'Counted.' }]);
  const share = async (message) => {
    const conversation = (await remote.output(['start', message])).trim();
    const { link, code } = await remote.json(['share', conversation]);
    const tab = await openTab(new URL(new URL(link).hash, network.url).href);
    await tab.page.getByLabel('Code').fill(code);
    await tab.page.getByLabel('Your name').fill('reviewer');
    await tab.checkScreen('guest-code');
    await tab.button('Watch').click();
    await tab.shows(message);
    return { conversation, tab };
  };
  const [first, second] = [await share('count them'), await share('another matter')];
  const { tab } = first;
  await tab.shows("waiting for the owner's answer");
  await tab.checkScreen('guest');
  const buttons = () => tab.page.getByRole('button').evaluateAll((all) => all.map((each) => each.ariaLabel));
  expect(await buttons()).toEqual(['Details of bash, waiting']);
  expect(await tab.page.getByRole('textbox').count()).toBe(0);

  await remote.output(['answer', first.conversation, 'allow']);
  await tab.shows('Counted.');
  await tab.page.reload();
  await tab.button('Show all').click();
  await tab.shows(/\b700\s+701\b|\b2200\s+2201\b/);
  const states = (await remote.json(['board'])).conversations.map(({ state }) => state);
  expect(states).toEqual(['done', 'done']);

  const owner = await openTab(pairingLink);
  await owner.pair();
  await owner.page.getByRole('link', { name: /count them/ }).click();
  await expect.poll(() => owner.page.locator('.bar p').textContent()).toMatch(/^reviewer watching · /);
  await owner.send('/share');
  await owner.shows('A guest reads the whole transcript');
  await owner.send('/share yes');
  await owner.shows('They let one guest read');
  await owner.checkScreen('share');
  await owner.send('/share end reviewer');
  await tab.shows('The owner has ended this share');
  expect(await tab.page.locator('.bar p').textContent()).not.toMatch(/connecting|shared until/);
  await second.tab.connected();
  await remote.output(['devices', 'revoke', 'guest:reviewer-2']);
  await second.tab.shows('The owner has ended this share');
  expect((await remote.json(['devices'])).guests).toMatchObject([{ name: 'guest:invited', joined: false }]);
});
