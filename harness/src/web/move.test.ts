// Moving a conversation from the page, between two machines that the browser has paired with (M2).
import { expect } from 'vitest';
import { test } from './fixtures.ts';

test('M2: /move takes the conversation to another machine, and a second tab follows with its draft', async ({
  testbed,
  visit,
  shared: { relay },
}) => {
  const { link, open, name: source } = await visit();
  const target = testbed.machine();
  const { command, name } = await target.serve(relay.url);
  const [printed] = await command.says(/http\S+#\S+(?=\n)/);
  const tab = await open(link);
  await tab.pair();
  await tab.start();
  await tab.send('hello');
  await tab.shows('Noted.');
  const address = tab.page.url();
  const second = await open(new URL(new URL(printed).hash, link).href);
  await second.button('Pair').click();
  await second.shows(name);
  await second.page.goto(address);
  await second.connected();
  await second.field.fill('half a thought');

  const mover = await open(address);
  await mover.connected();
  await mover.field.fill('/move ');
  await mover.page.getByRole('option', { name }).waitFor();
  await mover.send(`/move ${name}`);
  await mover.shows('It is safe to close the lid');
  await mover.checkScreen('moved');
  await second.shows('the window has followed');
  await expect.poll(() => second.field.inputValue()).toBe('half a thought');
  for (const { page } of [tab, second, mover]) await page.waitForURL(address.replace(source, name));
  expect((await target.json(['ls'])).conversations).toMatchObject([{ messages: 1 }]);
});
