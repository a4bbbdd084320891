// Notes travel both ways between two hosts, despite network outages.
import { expect, test } from 'vitest';
import { pairedHosts } from '../cluster.ts';
import { cut, cutAfter } from '../firewall.ts';

test('a note and its reply each arrive once, despite an outage', async () => {
  const { engine, relay, surface, name, chat } = await pairedHosts();
  const box = async (host, which) => JSON.parse(await host.run(`belay link ${which} --json`)).notes;
  const text = `Run the tests. 你好\n${'x'.repeat(60_000)}`;
  await surface.write('note.md', text);

  const midway = await cutAfter(30_000, surface, relay.host);
  const began = await surface.tryRun(`belay link send ${name} --file note.md`);
  const id = began.stdout.trim();
  expect(began).toMatchObject({ status: 1, stderr: expect.stringContaining('did not answer in time') });
  expect(await box(engine.host, 'inbox')).toEqual([]);
  await midway.heal();

  await surface.run('belay link retry --all');
  const [sha256] = (await surface.run('sha256sum note.md')).split(' ');
  expect(await box(surface, 'outbox')).toMatchObject([{ id, state: 'delivered', receipt: { sha256 } }]);
  expect(await box(engine.host, 'inbox')).toMatchObject([{ id, from: 'surface', text }]);

  const window = await chat();
  const outage = await cut(surface, relay.host);
  await engine.host.run(`echo They pass. | belay link send surface --reply-to ${id}`);
  expect(await box(engine.host, 'outbox')).toMatchObject([{ state: 'waiting' }]);
  await outage.heal();

  await window.shows('1 unread note ·');
  const replies = await box(surface, 'inbox');
  expect(replies).toMatchObject([{ from: name, reply_to: id, text: 'They pass.\n' }]);
  await expect.poll(() => box(engine.host, 'outbox')).toMatchObject([{ receipt: replies[0].receipt }]);
  expect(await relay.host.findFilesContaining('Run the tests')).toEqual([]);
});
