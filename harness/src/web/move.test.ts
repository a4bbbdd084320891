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
  // A window whose lock is free counts as closed, and another tab may then take its draft.
  const locks = await tab.page.evaluateHandle(async () => {
    const { held } = await navigator.locks.query();
    const freed = [];
    for (const { name } of held) void navigator.locks.request(name, { mode: 'shared' }, () => freed.push(name));
    return { held: held.length, freed };
  });
  await mover.field.fill('/move ');
  await mover.page.getByRole('option', { name }).waitFor();
  await mover.send(`/move ${name}`);
  await mover.shows('It is safe to close the lid');
  await mover.checkScreen('moved');
  await second.shows('the window has followed');
  for (const each of [tab, second, mover]) {
    await each.page.waitForURL(address.replace(source, name));
    await each.connected();
  }
  expect(await locks.jsonValue()).toEqual({ held: 3, freed: [] });
  // The last tab to arrive has the keyboard, and the others show its draft until they take it.
  await expect
    .poll(async () => {
      await second.field.click();
      return [await second.page.getByText('typing from').count(), await second.field.inputValue()];
    })
    .toEqual([0, 'half a thought']);
  expect((await target.json(['ls'])).conversations).toMatchObject([{ messages: 1 }]);
});
