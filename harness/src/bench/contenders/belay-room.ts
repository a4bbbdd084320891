// belay in the broadcast comparisons: headless windows watch one reply through the relay.
import { findMachine, loadKeys, relayTransport } from '@belay/transports/relay';
import { systemClock, type Transport } from '@belay/wire';
import type { Machine } from '../../machine.ts';
import { startPacedModel } from '../paced-model.ts';
import { type Reply, replyOf, TOKENS_PER_SECOND, WARM_UP_TOKENS } from '../reply.ts';
import { RUNTIME_NAMES } from '../results/host.ts';
import type { Stage } from '../stage.ts';
import { Headless } from './headless.ts';
import { delaysOf, type Host, type Room } from './room.ts';

/** Connects as the paired device, directly to the relay and not through a fault proxy. */
async function relayTo(stage: Stage, near: Machine, name: string): Promise<Transport> {
  const paired = findMachine(near.belayHome, name);
  if (!paired) throw new Error(`The device has not paired with ${name}.`);
  const machine = { ...paired, relay: (await stage.relay()).url };
  return relayTransport({ machine, keys: await loadKeys(near.belayHome), clock: systemClock, env: {} });
}

export function belayRoom({ runtime }: Stage): Host {
  return {
    name: `belay, relay, ${RUNTIME_NAMES[runtime]}`,
    ours: true,
    async gather(stage, { windows: count }): Promise<Room> {
      let reply = replyOf(stage.seed, 0, WARM_UP_TOKENS);
      const model = stage.own(await startPacedModel(TOKENS_PER_SECOND, () => reply.tokens));
      const { far, near, name } = await stage.pair({ model });
      const transport = await relayTo(stage, near, name);
      const windows: Headless[] = [];
      while (windows.length < count) {
        windows.push(await Headless.open(stage, transport, { mode: 'latest', dir: far.workspace }));
      }
      async function play(next: Reply): Promise<number[]> {
        reply = next;
        const arrivals = windows.map((window) => window.expect(next));
        await windows.at(-1)?.send('go on');
        return delaysOf(arrivals, () => model.sentAt);
      }
      await play(reply);
      return { relayPid: (await stage.relay()).pid, play };
    },
  };
}
