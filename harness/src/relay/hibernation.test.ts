// The Durable Object really hibernates, and loses no state when it does.
import { setTimeout as sleep } from 'node:timers/promises';
import { windowUrl } from '@belay/relay/ends';
import { expect, test } from 'vitest';
import { startTestRelay } from '../relays.ts';
import { BareSocket, openWindow, owned, pairDevice, startEngine } from './fixtures.ts';

/** workerd evicts an idle object after 10 s. The test has to sleep, because polling would wake the object. */
const IDLE_SECONDS = 13;

test('S1, T2: rooms hibernate despite pings, and wake with every socket intact', async () => {
  const relay = owned(await startTestRelay('workerd'));
  async function room() {
    const engine = await startEngine(relay.url);
    const device = await pairDevice(relay.url, engine);
    const window = openWindow(device);
    await window.echoes('before');
    return { engine, device, window };
  }
  const [talking, losingEngine, losingWindow, away] = await Promise.all([room(), room(), room(), room()]);
  await away.engine.uplink.close();
  await away.window.ends('not-connected');
  const parked = openWindow(away.device);
  await expect.poll(() => parked.parked).toBeDefined();
  const pinger = new BareSocket(windowUrl(relay.url, talking.engine.name));
  await pinger.greeting();

  for (let second = 0; second < IDLE_SECONDS; second++) {
    await sleep(1_000);
    pinger.socket.send('ping');
  }
  await expect.poll(() => pinger.heard.filter((word) => word === 'pong')).toHaveLength(IDLE_SECONDS);
  expect(relay.wakes).toBe(4);

  await talking.window.echoes('after');
  await openWindow(talking.device).echoes('a newcomer');
  await losingEngine.engine.uplink.close();
  await losingEngine.window.ends('not-connected');
  losingWindow.window.pipe.close();
  await expect.poll(() => losingWindow.engine.pipes[0]?.ended).toBeDefined();
  await startEngine(relay.url, away.engine);
  await parked.echoes('good morning');
  await expect.poll(() => relay.wakes).toBe(8);
});
