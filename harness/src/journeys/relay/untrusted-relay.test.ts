// The relay can read nothing, and tampering with frames causes nothing worse than a reconnection.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { FAULTS, startTap } from '../../tap.ts';
import { open, STORY, type Testbed, talk, test } from '../testbed.ts';

/** workerd evicts an idle object after 10 s. The test has to sleep, because polling would wake the object. */
const HIBERNATION_MS = 13_000;

async function tapped(testbed: Testbed) {
  const relay = await testbed.ownRelay();
  const tap = testbed.own(await startTap(relay.url));
  return { relay, tap, ...(await testbed.pair({ via: { remote: tap.url, local: tap.url } })) };
}

test.concurrent('T2: a waiting question lets the Durable Object hibernate, and the turn goes on after', async ({
  testbed,
  expect,
}) => {
  const { relay, local, at } = await tapped(testbed);
  const window = await open(local, at);
  await window.send('tally');
  await window.shows('press a key');
  const { wakes } = relay;
  await sleep(HIBERNATION_MS);
  expect(relay.wakes).toBe(wakes);
  await window.answer('y');
  await window.shows('Tallied.');
  await talk(window, 'good morning');
  expect(relay.wakes).toBeGreaterThan(wakes);
});

test.concurrent("S1, S2: neither a tap nor the relay's disk holds any plain text", async ({ testbed, expect }) => {
  const { relay, tap, remote, local, at, serve } = await tapped(testbed);
  await local.run([...at, '--yes', '--once', 'tally the marmalade']);
  expect((await local.run(['export', ...at])).stdout).toContain('marmalade');
  const [, code = ''] = await serve.says(/code +(\d\S+)/);
  const files = readdirSync(relay.folder, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const seen = Buffer.concat([
    ...[...tap.requests, ...tap.messages().map(({ data }) => data)].map((data) => Buffer.from(data)),
    ...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name))),
  ]);
  expect(files).not.toEqual([]);
  const secrets = ['marmalade', 'Tallied', 'tally.txt', 'workspace', remote.workspace, code, code.replaceAll('-', '')];
  expect(secrets.filter((secret) => seen.includes(secret))).toEqual([]);
});

test.concurrent.for(FAULTS)(
  'S3: a relay that can %s frames causes a reconnection and no wrong state',
  async (fault, { testbed, expect }) => {
    const { tap, local, at } = await tapped(testbed);
    const window = await open(local, at);
    const redialAfter = async (direction: 'up' | 'down', act: () => unknown) => {
      const dials = tap.requests.length;
      await Promise.all([tap.injectFault(fault, { role: 'window', direction }), act()]);
      await expect.poll(() => tap.requests.length).toBeGreaterThan(dials);
    };
    await redialAfter('up', () => window.send('a story'));
    await window.shows(STORY.start);
    await redialAfter('down', testbed.gate.open);
    await window.shows(STORY.whole);
    await talk(window, 'and then');
    expect(window.count(STORY.start)).toBe(1);
    expect(testbed.prompts()).toEqual(['a story', 'and then']);
  },
);

test.concurrent('S3: a replayed first message neither creates a conversation nor takes the keyboard', async ({
  testbed,
  expect,
}) => {
  const { relay, tap, remote, local, at } = await tapped(testbed);
  tap.clear();
  const socket = tap.requests.length;
  await local.run([...at, '--new', '--once', 'just once']);
  const window = await open(local, at);
  const before = await remote.json(['export']);

  const [path] = JSON.parse(tap.requests[socket] ?? '');
  const replay = testbed.own(new WebSocket(relay.url + path));
  const answered = new Promise((resolve) => replay.on('message', (_, binary) => binary && resolve(true)));
  await once(replay, 'open');
  replay.send(tap.messages({ socket, direction: 'up', binary: true })[0]?.data ?? '');
  await answered;
  expect(await remote.json(['engine', 'status'])).toMatchObject({ windows: 1 });
  expect(await remote.json(['export'])).toEqual(before);
  expect((await remote.json(['ls'])).conversations).toHaveLength(1);
  await talk(window, 'still mine');
  expect(testbed.prompts()).toEqual(['just once', 'still mine']);
});
