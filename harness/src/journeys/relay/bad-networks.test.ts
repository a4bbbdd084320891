// Bad networks on either side of the relay lose nothing and duplicate nothing.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { startFaultProxy } from '../../fault-proxy.ts';
import { PAUSE } from '../../pausing-proxy.ts';
import { CONNECTED, open, STORY, type Testbed, talk, test } from '../testbed.ts';

const SIDES = ['local', 'remote'] as const;
const WORDS = Array.from({ length: 600 }, (_, index) => `word${index}`).join(' ');

async function proxied(testbed: Testbed) {
  const relay = await testbed.ownRelay();
  const links = {
    remote: testbed.own(await startFaultProxy(relay.url)),
    local: testbed.own(await startFaultProxy(relay.url)),
  };
  return { relay, links, ...(await testbed.pair({ via: { remote: links.remote.url, local: links.local.url } })) };
}

test.concurrent.for(SIDES)(
  'T2: a silent connection on the %s side is reported, and what was sent meanwhile runs once',
  async (side, { testbed, expect }) => {
    const { links, local, name, at } = await proxied(testbed);
    const window = await open(local, at);
    await window.send('a story');
    await window.shows(STORY.start);
    links[side].stall({ forget: true });
    testbed.gate.open();
    await window.send('into the void');
    await window.shows('waiting to send: into the void');
    await window.shows(new RegExp(`reconnecting to ${name} · \\d+s`));
    links[side].heal();
    await window.shows(/there was a rope\..*▌ into the void.*Noted\./s);
    await window.loses(/reconnecting|waiting to send/);
    expect(testbed.prompts()).toEqual(['a story', 'into the void']);
  },
);

test.concurrent.for(SIDES)(
  'T2: a reply is exact through delay, 64 kbit/s and resets on the %s side',
  async (side, { testbed, expect }) => {
    const { links, local, at } = await proxied(testbed);
    const text = WORDS.replace('word500', `${PAUSE}word500`);
    testbed.model.script('recite', [{ text, chunkSize: 20, delay: 10 }]);
    links[side].delay(150);
    links[side].limit(64_000);
    const script = local.start([...at, '--once', 'recite']);
    for (const word of [/word10 /, /word250 /, /word490 /]) {
      await script.says(word);
      links[side].reset();
    }
    testbed.gate.open();
    expect(await script.done).toMatchObject({ status: 0, stdout: `${WORDS}\n` });
    expect(testbed.prompts()).toEqual(['recite']);
  },
);

test.concurrent('C2, C5: with no network a window opens, keeps its draft and sends later, in order', async ({
  testbed,
  expect,
}) => {
  const { links, local, name, at } = await proxied(testbed);
  const online = await open(local, at);
  await talk(online, 'yesterday');
  links.local.refuse();
  links.local.reset();
  await online.shows(`reconnecting to ${name}`);
  await online.send('first');
  await online.shows('waiting to send: first');
  online.type('seco\x03\x03');
  expect(await online.exited).toBe(0);
  expect(online.text).toContain('1 message waiting to send');
  expect((await local.run(['status'])).stdout).toMatch(new RegExp(`waiting to send +to \\w+ on ${name}.*: first`));

  const offline = local.window(['chat', ...at]);
  await offline.shows(/▌ yesterday.*Noted\..*waiting to send: first.*› seco/s);
  offline.type('nd\r');
  await offline.shows('waiting to send: second');
  await offline.kill();

  links.local.heal();
  await (await open(local, at)).shows(/▌ first.*▌ second\s+Noted\./s);
  expect(testbed.prompts()).toEqual(['yesterday', 'first', 'second']);
  await expect.poll(async () => (await local.json(['status'])).unsent).toEqual([]);
});

test.concurrent('T2: a relay restart mid-reply loses no text', async ({ testbed, expect }) => {
  const { relay, local, at, serve } = await proxied(testbed);
  const window = await open(local, at);
  await window.send('a story');
  await window.shows(STORY.start);
  await relay.restart();
  testbed.gate.open();
  await window.shows(STORY.whole);
  await window.shows(CONNECTED);
  await serve.says(/reconnecting to the relay.*Reachable again/s);
  expect(window.count(STORY.start)).toBe(1);
});

test.concurrent('T3: serve, pairing and a turn all go through an HTTP CONNECT proxy', async ({ testbed, expect }) => {
  const relay = await testbed.relay();
  const closed = testbed.own(await startFaultProxy(relay.url));
  closed.refuse();
  const proxy = testbed.own(createServer());
  proxy.on('connect', (_, client) => {
    const tunnel = connect(Number(new URL(relay.url).port), '127.0.0.1').on('error', () => client.destroy());
    client.on('error', () => tunnel.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(tunnel).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const env = { HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
  const via = { remote: closed.url, local: closed.url };
  const { local, at } = await testbed.pair({ via, remote: testbed.machine({ env }), local: testbed.device({ env }) });
  expect(await local.run([...at, '--once', 'hi'])).toMatchObject({ status: 0, stdout: 'Noted.\n' });
  expect(closed.connections).toBe(0);
  const direct = await local.run(['ls', ...at], { env: { NO_PROXY: '127.0.0.1' } });
  expect(direct).toMatchObject({ status: 1, stderr: expect.stringContaining('cannot be reached') });
});
