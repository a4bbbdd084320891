// The behaviour that every relay must have, on workerd, Node and Deno alike.
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { engineUrl, MAX_UNPAIRED_WINDOWS, windowUrl } from '@belay/relay/ends';
import { generateKeys, issueTicket, machineName } from '@belay/secure';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { RELAY_KINDS, startTestRelay, type TestRelay } from '../relays.ts';
import { BareSocket, frame, openWindow, owned, pairDevice, startEngine } from './fixtures.ts';

describe.each(RELAY_KINDS)('the relay on %s', (kind) => {
  let relay: TestRelay;
  beforeAll(async () => {
    relay = await startTestRelay(kind);
  });
  afterAll(() => relay.close());

  async function paired() {
    const engine = await startEngine(relay.url);
    return { engine, device: await pairDevice(relay.url, engine) };
  }

  test('S3: each window gets its own frames, whole and in order', async () => {
    const { engine, device } = await paired();
    const windows = [openWindow(device), openWindow(device), openWindow(device)];
    const sent = windows.map(({ pipe }, n) => {
      const frames = [0, 1, 65_000, 20_000, 3, 65_000].map((length) => String(n).repeat(length));
      for (const words of frames) pipe.send(frame(words));
      return ['open', ...frames];
    });
    await expect.poll(() => windows.map(({ frames }) => frames.length)).toEqual([7, 7, 7]);
    expect(windows.map(({ frames }) => frames)).toEqual(sent);
    const id = Buffer.from(device.keys.exchange.publicKey).toString('hex');
    expect(engine.pipes[0]?.peer).toEqual({ via: 'relay', device: { id, name: 'laptop' } });
  });

  test('frames that either end sent before closing arrive before the close', async () => {
    const { engine, device } = await paired();
    const leaving = openWindow(device);
    await leaving.echoes('hello');
    leaving.pipe.send(frame('goodbye'));
    leaving.pipe.close();
    await expect.poll(() => engine.pipes[0]?.ended?.final).toBe(false);
    expect(engine.pipes[0]?.frames.at(-1)).toBe('goodbye');

    const staying = openWindow(device);
    await staying.echoes('hello');
    engine.pipes[1]?.pipe.send(frame('stopping'));
    await engine.uplink.close();
    await staying.ends('not-connected');
    expect(staying.frames.at(-1)).toBe('stopping');
  });

  test('T2: a window whose engine is away is parked, and carries on when it returns', async () => {
    const { engine, device } = await paired();
    await engine.uplink.close();
    const window = openWindow(device);
    await expect.poll(() => window.parked).toMatchObject({ code: 'not-connected', final: false });
    await startEngine(relay.url, engine);
    await window.echoes('back');
    expect(window.frames).toEqual(['open', 'back']);
  });

  test('S1: a newly authenticated socket replaces the old, whose windows end retryably', async () => {
    const { engine, device } = await paired();
    const before = openWindow(device);
    await before.echoes('hello');
    const second = await startEngine(relay.url, engine);
    await before.ends('not-connected');
    await expect.poll(() => engine.events.at(-1)).toMatchObject({ why: { code: 'replaced' } });
    await openWindow(device).echoes('again');
    expect(second.pipes).toHaveLength(1);
  });

  test('S1: a proof is good for one nonce only', async () => {
    const keys = await generateKeys();
    const url = engineUrl(relay.url, machineName(keys));
    const owner = new BareSocket(url);
    const claim = await owner.claim(keys);
    const copycat = new BareSocket(url);
    await copycat.greeting();
    copycat.socket.send(claim);
    await copycat.ends('garbage');
    owner.socket.send('ping');
    await expect.poll(() => owner.heard.slice(1)).toEqual(['ready', 'pong']);
  });

  test('S1: the first claim pins the key across a restart, and nothing of a device is stored', async () => {
    const { engine, device } = await paired();
    const keys = await generateKeys();
    const squatter = new BareSocket(engineUrl(relay.url, machineName(keys)));
    await squatter.claim(await generateKeys(), machineName(keys));
    await relay.restart();

    const late = await startEngine(relay.url, { keys });
    expect(late.events).toMatchObject([{ type: 'down', why: { code: 'name-taken', final: true } }]);
    await openWindow(device).echoes('the engine came back by itself');
    const stored = readdirSync(relay.folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
      .join();
    expect(stored).toContain(device.machine.keys.signing);
    expect(stored).not.toContain(engine.pipes[0]?.peer.device.id);
  });

  test('S1: a ticket that the engine did not sign is refused, and so is an unregistered name', async () => {
    const { engine, device } = await paired();
    const ticket = await issueTicket(await generateKeys(), engine.name, '00'.repeat(32));
    await openWindow({ ...device, machine: { ...device.machine, ticket } }).ends('ticket-refused');
    await new BareSocket(windowUrl(relay.url, engine.name, 'zz')).ends('bad-ticket');
    await new BareSocket(windowUrl(relay.url, 'nobody-here-1')).ends('engine-away');
    await new BareSocket(windowUrl(relay.url, '..%2F..%2Fname')).ends('404');
  });

  test('S1: unpaired clients share a small allowance, and block neither windows nor pairing', async () => {
    const { engine, device } = await paired();
    const window = openWindow(device);
    const strangers = Array.from({ length: 30 }, () => new BareSocket(windowUrl(relay.url, engine.name)));
    await expect.poll(() => strangers.filter(({ ending }) => ending === 'busy').length).toBe(30 - MAX_UNPAIRED_WINDOWS);
    await openWindow(await pairDevice(relay.url, engine)).echoes('paired in the crowd');
    await window.echoes('still here');
  });

  test('garbage on any socket ends that socket and harms no window', async () => {
    const { engine, device } = await paired();
    const window = openWindow(device);
    await window.echoes('before');
    engine.uplink.mintCode();
    const urls = [
      windowUrl(relay.url, engine.name),
      windowUrl(relay.url, engine.name, device.machine.ticket),
      engineUrl(relay.url, engine.name),
    ];
    for (const garbage of ['words', Buffer.alloc(0), Buffer.alloc(80), randomBytes(200), randomBytes(300_000)]) {
      const sockets = urls.map((url) => new BareSocket(url));
      await Promise.all(sockets.map((bare) => bare.greeting().then(() => bare.socket.send(garbage))));
      await expect.poll(() => sockets.filter(({ ending }) => ending === undefined).length).toBe(0);
    }
    await window.echoes('after');
    expect(engine.pipes).toHaveLength(1);
    expect(engine.events.map(({ type }) => type)).toEqual(['up', 'paired']);
  });

  test.each([
    { origin: 'https://example.com' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { host: 'example.com' },
    { host: '127.0.0.1.example.com' },
    { forwarded: 'for=192.0.2.1' },
    { 'x-forwarded-for': '192.0.2.1' },
  ] as Record<string, string>[])('S1: with no token, nothing registers through %o', async (headers) => {
    expect(await new BareSocket(engineUrl(relay.url, 'otter-lamp-42'), headers).greeting()).toBe('token-unset');
  });

  test('S1: with no token, a loopback name on any port registers', async () => {
    const bare = new BareSocket(engineUrl(relay.url, 'otter-lamp-42'), { host: 'localhost:9' });
    expect(await bare.greeting()).toMatch(/^prove /);
    expect(await (await fetch(relay.url)).text()).toBe('This is a belay relay.\n');
  });

  test("S1: registering takes the operator's token, and pairing does not", async () => {
    const token = 'open sésame ✓';
    const { url } = owned(await startTestRelay(kind, { token }));
    const refused = (code: string) => [{ type: 'down', why: { code, final: true } }];
    expect((await startEngine(url)).events).toMatchObject(refused('token-missing'));
    expect((await startEngine(url, { token: 'guess' })).events).toMatchObject(refused('token-wrong'));
    await openWindow(await pairDevice(url, await startEngine(url, { token: `${token}\n` }))).echoes('in');
  });
});

test('S1: a deployed Worker with no token refuses, and says how to set one', async () => {
  const { url } = owned(await startTestRelay('workerd', { deployed: true }));
  const why = { code: 'token-unset', final: true, message: expect.stringContaining('wrangler secret put') };
  expect((await startEngine(url, { token: 'any' })).events).toMatchObject([{ why }]);
});
