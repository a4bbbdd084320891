// Starts the machines, relay and proxies that one scenario needs, and stops them all afterwards.
import { dirname } from 'node:path';
import { type FaultProxy, startFaultProxy } from '../fault-proxy.ts';
import { Machine, programOf, type Runtime } from '../machine.ts';
import { startTestRelay, type TestRelay } from '../relays.ts';
import type { Screen } from '../screen.ts';
import { startSshd } from '../ssh/sshd.ts';
import type { Participant } from './comparison.ts';
import type { Firewall } from './firewall.ts';
import type { Histories } from './histories.ts';

export interface TestbedOptions {
  readonly runtime: Runtime;
  readonly histories: Histories;
  readonly firewall: Firewall | undefined;
  readonly peers: boolean;
  /** The random seed for the text of replies. */
  readonly seed: number;
  /** Selects contenders by name. */
  readonly only?: RegExp;
  /** An upper limit on the number of runs. */
  readonly runs?: number;
}

export interface MachineOptions {
  readonly model?: { readonly settings: Readonly<Record<string, string>> };
  /** The number of messages in the conversation that the workspace starts with. */
  readonly messages?: number;
  readonly runtime?: Runtime;
}

/** A machine that runs `belay serve`, and a device that is paired with it. */
export interface PairedMachines {
  readonly remote: Machine;
  readonly local: Machine;
  readonly name: string;
  readonly enginePid: number;
  /** The proxies between each side and the relay. */
  readonly proxies: Readonly<Record<'window' | 'engine', FaultProxy>>;
  window(route: 'local' | 'relay'): Screen;
}

interface PairOptions extends MachineOptions {
  /** A proxy to put in front of the relay. */
  readonly through?: { readonly url: string };
  /** Machines to use instead of new ones. */
  readonly remote?: Machine;
  readonly local?: Machine;
}

interface Resource {
  close(): Promise<void>;
}

export class Testbed {
  readonly runtime: Runtime;
  readonly seed: number;
  readonly firewall: Firewall | undefined;
  readonly #options: TestbedOptions;
  readonly #resources: Resource[] = [];
  #relay: Promise<TestRelay> | undefined;
  #closed: Promise<void> | undefined;

  constructor(options: TestbedOptions) {
    this.#options = options;
    this.firewall = options.firewall;
    this.runtime = options.runtime;
    this.seed = options.seed;
  }

  isSelected({ name, ours }: Participant): boolean {
    return (ours || this.#options.peers) && (this.#options.only?.test(name) ?? true);
  }

  /** Returns how many runs to take: the scenario's own number, or fewer if `--runs` says so. */
  runs(wanted: number): number {
    return Math.min(wanted, this.#options.runs ?? wanted);
  }

  /** Closes the resource when the scenario ends. Resources are closed in reverse order. */
  own<T extends Resource>(resource: T): T {
    if (this.#closed) {
      // One concurrent branch of the scenario has failed, and this one was still running.
      void resource.close();
      throw new Error('The scenario is over.');
    }
    this.#resources.push(resource);
    return resource;
  }

  /** Runs one part of a scenario in a testbed of its own, so that its processes are gone before the next part. */
  part<T>(job: (testbed: Testbed) => Promise<T>): Promise<T> {
    const testbed = this.own(new Testbed(this.#options));
    return job(testbed).finally(() => testbed.close());
  }

  relay(): Promise<TestRelay> {
    this.#relay ??= startTestRelay('workerd').then((relay) => this.own(relay));
    return this.#relay;
  }

  /** Generating a history blocks this thread, so a scenario that sets up several things at once calls this first. */
  async makeHistories(lengths: readonly number[]): Promise<void> {
    for (const messages of lengths) await this.#options.histories.seed(messages);
  }

  async machine({ model, messages, runtime = this.runtime }: MachineOptions = {}): Promise<Machine> {
    const machine = this.own(new Machine({ runtime, env: model?.settings }));
    if (messages) await this.#options.histories.copyTo(machine, messages);
    return machine;
  }

  async pair(options: PairOptions = {}): Promise<PairedMachines> {
    const { url } = options.through ?? (await this.relay());
    const proxies = { window: this.own(await startFaultProxy(url)), engine: this.own(await startFaultProxy(url)) };
    const remote = options.remote ?? (await this.machine(options));
    const local = options.local ?? (await this.machine({ runtime: options.runtime }));
    const serving = remote.start(['serve', '--detach', '--relay', proxies.engine.url]);
    const [, name = '', code = ''] = await serving.says(/name +(\S+)\s+code +(\S+)/);
    await local.pair({ name, code }, proxies.window.url);
    return {
      remote,
      local,
      proxies,
      name,
      enginePid: Number(await remote.enginePid()),
      window: (route) => (route === 'local' ? remote.window(['chat']) : local.window(['chat', '--at', name])),
    };
  }

  /** Lets the device ssh to `remote` as `devbox`, with this runtime on PATH, and returns the proxy between them. */
  async allowSsh(remote: Machine, device: Machine, runtime: Runtime = this.runtime): Promise<FaultProxy> {
    const sshd = this.own(await startSshd(remote, { bin: dirname(programOf(runtime)) }));
    const proxy = this.own(await startFaultProxy(sshd.url));
    sshd.admit(device, { port: Number(new URL(proxy.url).port) });
    return proxy;
  }

  close(): Promise<void> {
    this.#closed ??= this.#closeResources();
    return this.#closed;
  }

  async #closeResources(): Promise<void> {
    for (let resource = this.#resources.pop(); resource; resource = this.#resources.pop()) await resource.close();
  }
}
