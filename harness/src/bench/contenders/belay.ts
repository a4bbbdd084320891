// belay as a contender, on each runtime and over each transport.
import { realpathSync } from 'node:fs';
import type { FaultProxy } from '../../fault-proxy.ts';
import { type Machine, programOf, RUNTIMES, type Runtime } from '../../machine.ts';
import { findProcessesIn } from '../process-usage.ts';
import { RUNTIME_NAMES } from '../results/host.ts';
import { waitForScreen } from '../screen/wait.ts';
import type { MachineOptions, Testbed } from '../testbed.ts';
import type { Contender, Setup } from './contender.ts';

export const TRANSPORTS = ['local', 'relay', 'ssh'] as const;
type Transport = (typeof TRANSPORTS)[number];

/** The status line ends with a round-trip time only once the window is connected. */
const CONNECTED = /· \d+ ms *$/m;

interface Route {
  readonly remote: Machine;
  readonly device: Machine;
  /** The flags that select the engine's machine. */
  readonly machineFlags: readonly string[];
  readonly proxy?: FaultProxy;
  /** The proxy between the engine and the relay. */
  readonly engineProxy?: FaultProxy;
}

type BelaySetup = Setup & Route;

const ROUTES: Record<Transport, (testbed: Testbed, options: MachineOptions) => Promise<Route>> = {
  async local(testbed, options): Promise<Route> {
    const remote = await testbed.machine(options);
    return { remote, device: remote, machineFlags: [] };
  },
  async relay(testbed, options): Promise<Route> {
    const { remote, local, name, proxies } = await testbed.pair(options);
    return { remote, device: local, machineFlags: ['--at', name], proxy: proxies.window, engineProxy: proxies.engine };
  },
  async ssh(testbed, options): Promise<Route> {
    const [remote, device] = [await testbed.machine(options), await testbed.machine({ runtime: options.runtime })];
    return {
      remote,
      device,
      machineFlags: ['--host', 'devbox:app'],
      proxy: await testbed.allowSsh(remote, device, options.runtime),
    };
  },
};

/** Returns one contender for each runtime. `remark` distinguishes contenders that a scenario treats differently. */
export function belay(transport: Transport, remark?: string): Contender<BelaySetup>[] {
  return RUNTIMES.map((runtime) => ({
    name: [`belay, ${transport}`, ...(remark ? [remark] : []), RUNTIME_NAMES[runtime]].join(', '),
    ours: true,
    isRemote: transport !== 'local',
    async setUp(testbed, options): Promise<BelaySetup> {
      const route = await ROUTES[transport](testbed, { ...options, runtime });
      const { remote, device, machineFlags } = route;
      return {
        ...route,
        command: device.argv(['chat', ...machineFlags, ...(options.messages > 0 ? [] : ['--new'])]),
        readyText: '? for keys',
        // Over ssh, the shells and `cat` processes that the bridge leaves behind count as part of the engine.
        serverPids: async () => [
          await checkedEnginePid(remote, runtime),
          ...(transport === 'ssh' ? findProcessesIn(remote.root) : []),
        ],
        settle: ({ screen }) => waitForScreen(screen, (visible) => CONNECTED.test(visible)),
        quitKeys: '\x04',
      };
    },
  }));
}

/**
 * Returns the engine's pid, after checking that it runs on the right runtime. A missing engine would measure as zero,
 * and an ssh login prefers any Node on the system to Deno.
 */
async function checkedEnginePid(remote: Machine, runtime: Runtime): Promise<number> {
  const pid = await remote.enginePid();
  if (pid === undefined || realpathSync(`/proc/${pid}/exe`) !== realpathSync(programOf(runtime))) {
    throw new Error(`No engine is running on ${RUNTIME_NAMES[runtime]}.`);
  }
  return pid;
}
