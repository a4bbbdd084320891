// Bad networks on either side of the relay lose nothing and duplicate nothing.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { startFaultProxy } from '../../fault-proxy.ts';
import { PAUSE } from '../../pausing-proxy.ts';
import { CONNECTED, open, STORY, type Stage, talk, test } from '../stage.ts';

const SIDES = ['near', 'far'] as const;
const WORDS = Array.from({ length: 600 }, (_, index) => `word${index}`).join(' ');

async function proxied(stage: Stage) {
  const relay = await stage.ownRelay();
  const links = { far: stage.own(await startFaultProxy(relay.url)), near: stage.own(await startFaultProxy(relay.url)) };
  return { relay, links, ...(await stage.pair({ via: { far: links.far.url, near: links.near.url } })) };
}

test.concurrent.for(SIDES)(
  'T2: a silent connection on the %s side is reported, and what was sent meanwhile runs once',
  async (side, { stage, expect }) => {
    const { links, near, name, at } = await proxied(stage);
    const window = await open(near, at);
    await window.send('a story');
    await window.shows(STORY.start);
    links[side].stall({ forget: true });
    stage.gate.open();
    await window.send('into the void');
    await window.shows('waiting to send: into the void');
    await window.shows(new RegExp(`reconnecting to ${name} · \\d+s`));
    links[side].heal();
    await window.shows(/there was a rope\..*▌ into the void.*Noted\./s);
    await window.loses(/reconnecting|waiting to send/);
    expect(stage.prompts()).toEqual(['a story', 'into the void']);
  },
);

test.concurrent.for(SIDES)(
  'T2: a reply is exact through delay, 64 kbit/s and resets on the %s side',
  async (side, { stage, expect }) => {
    const { links, near, at } = await proxied(stage);
    const text = WORDS.replace('word500', `${PAUSE}word500`);
    stage.model.script('recite', [{ text, chunkSize: 20, delay: 10 }]);
    links[side].delay(150);
    links[side].limit(64_000);
    const script = near.start([...at, '--once', 'recite']);
    for (const word of [/word10 /, /word250 /, /word490 /]) {
      await script.says(word);
      links[side].reset();
    }
    stage.gate.open();
    expect(await script.done).toMatchObject({ status: 0, stdout: `${WORDS}\n` });
    expect(stage.prompts()).toEqual(['recite']);
  },
);

test.concurrent('C2, C5: with no network a window opens, keeps its draft and sends later, in order', async ({
  stage,
  expect,
}) => {
  const { links, near, name, at } = await proxied(stage);
  const online = await open(near, at);
  await talk(online, 'yesterday');
  links.near.refuse();
  links.near.reset();
  await online.shows(`reconnecting to ${name}`);
  await online.send('first');
  await online.shows('waiting to send: first');
  online.type('seco\x03\x03');
  expect(await online.exited).toBe(0);
  expect(online.text).toContain('1 message waiting to send');
  expect((await near.run(['status'])).stdout).toMatch(new RegExp(`waiting to send +to \\w+ on ${name}.*: first`));

  const offline = near.window(['chat', ...at]);
  await offline.shows(/▌ yesterday.*Noted\..*waiting to send: first.*› seco/s);
  offline.type('nd\r');
  await offline.shows('waiting to send: second');
  await offline.kill();

  links.near.heal();
  await (await open(near, at)).shows(/▌ first.*▌ second\s+Noted\./s);
  expect(stage.prompts()).toEqual(['yesterday', 'first', 'second']);
  await expect.poll(async () => (await near.json(['status'])).unsent).toEqual([]);
});

test.concurrent('T2: a relay restart mid-reply loses no text', async ({ stage, expect }) => {
  const { relay, near, at, serve } = await proxied(stage);
  const window = await open(near, at);
  await window.send('a story');
  await window.shows(STORY.start);
  await relay.restart();
  stage.gate.open();
  await window.shows(STORY.whole);
  await window.shows(CONNECTED);
  await serve.says(/reconnecting to the relay.*Reachable again/s);
  expect(window.count(STORY.start)).toBe(1);
});

test.concurrent('T3: serve, pairing and a turn all go through an HTTP CONNECT proxy', async ({ stage, expect }) => {
  const relay = await stage.relay();
  const closed = stage.own(await startFaultProxy(relay.url));
  closed.refuse();
  const proxy = stage.own(createServer());
  proxy.on('connect', (_, client) => {
    const tunnel = connect(Number(new URL(relay.url).port), '127.0.0.1').on('error', () => client.destroy());
    client.on('error', () => tunnel.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(tunnel).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const env = { HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
  const via = { far: closed.url, near: closed.url };
  const { near, at } = await stage.pair({ via, far: stage.machine({ env }), near: stage.device({ env }) });
  expect(await near.run([...at, '--once', 'hi'])).toMatchObject({ status: 0, stdout: 'Noted.\n' });
  expect(closed.connections).toBe(0);
  const direct = await near.run(['ls', ...at], { env: { NO_PROXY: '127.0.0.1' } });
  expect(direct).toMatchObject({ status: 1, stderr: expect.stringContaining('cannot be reached') });
});
