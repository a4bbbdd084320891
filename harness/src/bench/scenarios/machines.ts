// Measures one relay with a thousand machines. Each uses the real uplink and handshake, with an echo as its engine.
import { generateKeys } from '@belay/secure';
import { type Devices, pair, relayTransport, serveRelay, type Uplink } from '@belay/transports/relay';
import { type Pipe, systemClock } from '@belay/wire';
import { cpuMs, memoryMiB } from '../process-usage.ts';
import { type Row, Samples, type Scenario } from '../scenario.ts';
import type { Testbed } from '../testbed.ts';

const MACHINES = 1_000;
const CONCURRENCY = 20;
const CONNECTIONS = 20;

export const machines: Scenario = {
  about: '1,000 machines serving through one workerd',
  async run(testbed): Promise<Row[]> {
    const { url, pid } = await testbed.relay();
    const samples = new Samples();
    async function timeConnections(uplinks: readonly Uplink[], when: string): Promise<void> {
      for (const uplink of uplinks)
        samples.add(`a window's dial to its first answer, ${when}`, 'ms', await timeConnection(url, uplink));
    }
    const register = (): Promise<Uplink[]> =>
      Promise.all(Array.from({ length: CONCURRENCY }, () => serve(testbed, url)));

    const uplinks = await register();
    await timeConnections(uplinks, `among ${CONCURRENCY}`);
    const before = { at: performance.now(), cpu: cpuMs(pid), memory: memoryMiB(pid).resident };
    while (uplinks.length < MACHINES) uplinks.push(...(await register()));
    const added = MACHINES - CONCURRENCY;
    samples.add(
      `until the rest have registered, ${CONCURRENCY} at a time`,
      's',
      (performance.now() - before.at) / 1000,
    );
    samples.add('CPU of the relay for each', 'ms', (cpuMs(pid) - before.cpu) / added);
    samples.add('memory of the relay for each', 'KiB', (1024 * (memoryMiB(pid).resident - before.memory)) / added);
    await timeConnections(
      uplinks.filter((_, index) => index % (MACHINES / CONNECTIONS) === 0),
      'among 1,000',
    );
    return samples.figures();
  },
};

async function serve(testbed: Testbed, relay: string): Promise<Uplink> {
  const keys = await generateKeys();
  const devices: Devices = {
    find: (id) => ({ id, name: 'laptop', revoked: false }),
    add: (id, name) => ({ id, name }),
    touch(): void {},
  };
  return new Promise((resolve, reject) => {
    const uplink = serveRelay({
      relay,
      keys,
      devices,
      clock: systemClock,
      env: {},
      accept(_, open): void {
        const pipe: Pipe = open({ frame: (bytes) => pipe.send(bytes), ended(): void {} });
      },
      report: (event) => (event.type === 'down' ? reject(event.why) : resolve(uplink)),
    });
    testbed.own(uplink);
  });
}

async function timeConnection(relay: string, uplink: Uplink): Promise<number> {
  const [keys, code] = [await generateKeys(), uplink.mintCode()];
  const machine = await pair({
    relay,
    name: uplink.name,
    keys,
    deviceName: 'laptop',
    askCode: async () => code,
    env: {},
  });
  const began = performance.now();
  return new Promise((resolve, reject) => {
    const pipe = relayTransport({ machine, keys, clock: systemClock, env: {} }).dial({
      frame(): void {
        resolve(performance.now() - began);
        pipe.close();
      },
      ended: reject,
    });
    pipe.send(Uint8Array.of(1));
  });
}
