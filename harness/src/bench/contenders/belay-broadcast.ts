// belay in the broadcast comparisons: headless windows watch one reply through the relay.
import { findMachine, loadKeys, relayTransport } from '@belay/transports/relay';
import { systemClock, type Transport } from '@belay/wire';
import type { Machine } from '../../machine.ts';
import { startPacedModel } from '../model/paced-model.ts';
import { generateReply, type Reply, TOKENS_PER_SECOND, WARM_UP_TOKENS } from '../model/reply.ts';
import { RUNTIME_NAMES } from '../results/host.ts';
import type { Testbed } from '../testbed.ts';
import { type Broadcast, type BroadcastContender, tokenDelays } from './broadcast.ts';
import { HeadlessWindow } from './headless.ts';

/** Connects as the paired device, directly to the relay and not through a fault proxy. */
async function relayTransportTo(testbed: Testbed, local: Machine, name: string): Promise<Transport> {
  const paired = findMachine(local.belayHome, name);
  if (!paired) throw new Error(`The device has not paired with ${name}.`);
  const machine = { ...paired, relay: (await testbed.relay()).url };
  return relayTransport({ machine, keys: await loadKeys(local.belayHome), clock: systemClock, env: {} });
}

export function belayBroadcast({ runtime }: Testbed): BroadcastContender {
  return {
    name: `belay, relay, ${RUNTIME_NAMES[runtime]}`,
    ours: true,
    async connect(testbed, { windows: count }): Promise<Broadcast> {
      let reply = generateReply(testbed.seed, 0, WARM_UP_TOKENS);
      const model = testbed.own(await startPacedModel(TOKENS_PER_SECOND, () => reply.tokens));
      const { remote, local, name } = await testbed.pair({ model });
      const transport = await relayTransportTo(testbed, local, name);
      const windows: HeadlessWindow[] = [];
      while (windows.length < count) {
        windows.push(await HeadlessWindow.open(testbed, transport, { mode: 'latest', dir: remote.workspace }));
      }
      async function play(next: Reply): Promise<number[]> {
        reply = next;
        const arrivals = windows.map((window) => window.expect(next));
        await windows.at(-1)?.send('go on');
        return tokenDelays(arrivals, () => model.sentAt);
      }
      await play(reply);
      return { relayPid: (await testbed.relay()).pid, play };
    },
  };
}
