// S1: a relay that is flooded by unauthenticated clients keeps serving its paired devices, in bounded memory.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { engineUrl, windowUrl } from '@belay/relay/ends';
import { parseCode } from '@belay/secure';
import { offerPairing } from '@belay/secure/pairing';
import { WebSocket } from 'ws';
import { memoryMiB } from '../bench/process-usage.ts';
import { open, type Testbed, talk, test } from '../journeys/testbed.ts';
import { startTestRelay } from '../relays.ts';
import { measureUsage } from './resource-usage.ts';

const TOKEN = 'only-for-this-test';
const MIB = 1024 * 1024;
const AT_ONCE = 25;
const WAVES = 6;
/** How long a flooding client waits for the relay to accept or answer anything. */
const TIMEOUT_MS = 2_000;
/** How much the last wave may add to the peak memory of the earlier waves. */
const GROWTH_MIB = 40;
/** workerd keeps each closed socket for some seconds, with buffers that the Worker cannot control. */
const CEILING_MIB = { workerd: 1024, 'belay relay': 200 };

const RELAYS = {
  workerd: async (testbed: Testbed) => testbed.own(await startTestRelay('workerd', { token: TOKEN, deployed: true })),
  'belay relay': async (testbed: Testbed) => {
    const command = testbed.device({ env: { BELAY_RELAY_TOKEN: TOKEN } }).start(['relay', '--listen', '127.0.0.1:0']);
    const [url] = await command.says(/http:\/\/127\.0\.0\.1:\d+/);
    return { url, pid: Number(command.child.pid) };
  },
};

const sent = (send: (done: () => void) => void) =>
  new Promise<boolean>((resolve) => {
    const timer = setTimeout(resolve, TIMEOUT_MS, false);
    send((error?: unknown) => {
      clearTimeout(timer);
      resolve(!error);
    });
  });

interface Flood {
  readonly times: number;
  url?(relay: string, name: string): string;
  /** Runs on a socket that has stopped reading, so it never completes the closing handshake. */
  act?(socket: WebSocket, offer: Uint8Array): unknown;
}

const FLOODS: Record<string, Flood> = {
  'silent sockets': { times: 1_000 },
  'unowned names': { times: 200, url: (relay) => windowUrl(relay, `otter-lamp-${10 + (randomBytes(1)[0] % 90)}`) },
  'forged tickets': { times: 300, url: (relay, name) => windowUrl(relay, name, randomBytes(96).toString('hex')) },
  'claims with no token': { times: 300, url: engineUrl },
  'wrong codes': { times: 300, act: (socket, offer) => sent((done) => socket.send(offer, done)) },
  'oversized frames': { times: 100, act: (socket) => sent((done) => socket.send(Buffer.alloc(MIB), done)) },
  'vast frames': { times: 2, act: (socket) => sent((done) => socket.send(Buffer.alloc(40 * MIB), done)) },
  'unfinished frames': {
    times: 100,
    act: (socket) => sent((done) => socket.send(Buffer.alloc(MIB / 5), { fin: false }, done)),
  },
  'unread pongs': {
    times: 2,
    async act(socket) {
      const payload = Buffer.alloc(125);
      for (let burst = 0; burst < 400; burst++) {
        for (let ping = 0; ping < 1_000; ping++) socket.ping(payload);
        if (!(await sent((done) => socket.send('ping', done)))) return;
      }
    },
  },
};

test.for(Object.keys(RELAYS))(
  '%s keeps serving paired devices during a flood of unauthenticated clients',
  async (kind, { testbed, expect }) => {
    const relay = await RELAYS[kind](testbed);
    const remote = testbed.machine({ env: { BELAY_RELAY_TOKEN: TOKEN } });
    const { local, name, at } = await testbed.pair({ remote, via: { remote: relay.url, local: relay.url } });
    const window = await open(local, at);
    const engine = Number(await remote.enginePid());
    const before = measureUsage(relay.pid);
    const mint = async () => (await remote.start(['pair']).says(/code +(\S+)/))[1];
    const held: WebSocket[] = [];
    const leave = () => held.splice(0).map((socket) => socket.terminate());
    testbed.own({ close: leave });

    async function visit({ url = windowUrl, act }: Flood, offer: Uint8Array): Promise<void> {
      const socket = new WebSocket(url(relay.url, name), { handshakeTimeout: 10 * TIMEOUT_MS }).on('error', () => {});
      held.push(socket);
      if (!(await once(socket, 'open').catch(() => false))) return;
      socket.pause();
      await act?.(socket, offer);
    }

    const peaks: number[] = [];
    for (let wave = 0; wave < WAVES; wave++) {
      const code = await mint();
      const wrong = String((Number(parseCode(code)) + 1) % 1e8).padStart(8, '0');
      const offer = offerPairing(wrong, name, randomBytes(32)).message;
      for (const [what, flood] of Object.entries(FLOODS)) {
        let left = flood.times;
        const strangers = Array.from({ length: AT_ONCE }, async () => {
          while (left-- > 0) await visit(flood, offer);
        });
        const [newcomer] = await Promise.all([local.run([...at, '--once', `amid ${what}`]), ...strangers]);
        expect(newcomer, what).toMatchObject({ status: 0, stdout: 'Noted.\n' });
        console.log(kind, wave, what, JSON.stringify(measureUsage(relay.pid)), `engine ${measureUsage(engine).mib}`);
      }
      await talk(window, `after wave ${wave}`);
      const late = await testbed.device().run(['ls', ...at, '--relay', relay.url], { input: `${code}\n` });
      expect(late, 'three wrong guesses spend the code').toMatchObject({ status: 1 });
      peaks.push(Math.round(memoryMiB(relay.pid).peak));
      leave();
    }

    console.log(kind, `began at ${before.mib} MiB; peak after each wave:`, peaks);
    expect.soft(peaks.at(-1) - peaks.at(-2)).toBeLessThan(GROWTH_MIB);
    expect.soft(peaks.at(-1)).toBeLessThan(CEILING_MIB[kind]);
    expect.soft(memoryMiB(engine).peak).toBeLessThan(130);
    await expect.poll(() => measureUsage(relay.pid).descriptors).toBeLessThan(before.descriptors + 2 * AT_ONCE);
    expect((await remote.json(['devices'])).devices).toHaveLength(1);
    await testbed.device().pair({ name, code: await mint() }, relay.url);
    expect(readFileSync(join(remote.belayHome, 'engine.log'), 'utf8')).toBe('');
  },
);
