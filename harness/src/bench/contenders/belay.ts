// belay as a contender, on each runtime and over each transport.
import { realpathSync } from 'node:fs';
import type { FaultProxy } from '../../fault-proxy.ts';
import { type Machine, programOf, RUNTIMES, type Runtime } from '../../machine.ts';
import { RUNTIME_NAMES } from '../results/host.ts';
import { sight } from '../sight.ts';
import type { MachineSetUp, Stage } from '../stage.ts';
import { processesIn } from '../usage.ts';
import type { Contender, Rig } from './contender.ts';

export const TRANSPORTS = ['local', 'relay', 'ssh'] as const;
export type Transport = (typeof TRANSPORTS)[number];

/** The status line ends with a round-trip time only once the window is connected. */
const CONNECTED = /· \d+ ms *$/m;

export interface Way {
  readonly far: Machine;
  readonly device: Machine;
  /** The flags that select the engine's machine. */
  readonly place: readonly string[];
  readonly link?: FaultProxy;
  /** The proxy between the engine and the relay. */
  readonly uplink?: FaultProxy;
}

export type BelayRig = Rig & Way;

const WAYS: Record<Transport, (stage: Stage, setUp: MachineSetUp) => Promise<Way>> = {
  async local(stage, setUp): Promise<Way> {
    const far = await stage.machine(setUp);
    return { far, device: far, place: [] };
  },
  async relay(stage, setUp): Promise<Way> {
    const { far, near, name, links } = await stage.pair(setUp);
    return { far, device: near, place: ['--at', name], link: links.window, uplink: links.engine };
  },
  async ssh(stage, setUp): Promise<Way> {
    const [far, device] = [await stage.machine(setUp), await stage.machine({ runtime: setUp.runtime })];
    return { far, device, place: ['--host', 'devbox:app'], link: await stage.allowLogin(far, device, setUp.runtime) };
  },
};

/** Returns one contender for each runtime. `remark` distinguishes contenders that a scenario treats differently. */
export function belay(transport: Transport, remark?: string): Contender<BelayRig>[] {
  return RUNTIMES.map((runtime) => ({
    name: [`belay, ${transport}`, ...(remark ? [remark] : []), RUNTIME_NAMES[runtime]].join(', '),
    ours: true,
    remote: transport !== 'local',
    async set(stage, setUp): Promise<BelayRig> {
      const way = await WAYS[transport](stage, { ...setUp, runtime });
      const { far, device, place } = way;
      return {
        ...way,
        command: device.argv(['chat', ...place, ...(setUp.messages > 0 ? [] : ['--new'])]),
        composer: '? for keys',
        // Over ssh, the shells and `cat` processes that the bridge leaves behind count as part of the engine.
        engine: async () => [await engineOn(far, runtime), ...(transport === 'ssh' ? processesIn(far.root) : [])],
        settle: ({ screen }) => sight(screen, (visible) => CONNECTED.test(visible)),
        leave: '\x04',
      };
    },
  }));
}

/**
 * Returns the engine's pid, after checking that it runs on the right runtime. A missing engine would measure as zero,
 * and an ssh login prefers any Node on the system to Deno.
 */
async function engineOn(far: Machine, runtime: Runtime): Promise<number> {
  const pid = await far.enginePid();
  if (pid === undefined || realpathSync(`/proc/${pid}/exe`) !== realpathSync(programOf(runtime))) {
    throw new Error(`No engine is running on ${RUNTIME_NAMES[runtime]}.`);
  }
  return pid;
}
