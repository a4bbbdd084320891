// Starts the machines, relay and proxies that one scenario needs, and stops them all afterwards.
import { dirname } from 'node:path';
import { type FaultProxy, startFaultProxy } from '../fault-proxy.ts';
import { Machine, programOf, type Runtime } from '../machine.ts';
import { startTestRelay, type TestRelay } from '../relays.ts';
import type { Screen } from '../screen.ts';
import { startSshd } from '../ssh/sshd.ts';
import type { Entrant } from './contest.ts';
import type { Firewall } from './firewall.ts';
import type { Histories } from './histories.ts';

export interface StageOptions {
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

export interface MachineSetUp {
  readonly model?: { readonly settings: Readonly<Record<string, string>> };
  /** The number of messages in the conversation that the workspace starts with. */
  readonly messages?: number;
  readonly runtime?: Runtime;
}

/** A machine that runs `belay serve`, and a device that is paired with it. */
export interface Pair {
  readonly far: Machine;
  readonly near: Machine;
  readonly name: string;
  readonly enginePid: number;
  /** The proxies between each side and the relay. */
  readonly links: Readonly<Record<'window' | 'engine', FaultProxy>>;
  window(route: 'local' | 'relay'): Screen;
}

interface Owned {
  close(): Promise<void>;
}

export class Stage {
  readonly runtime: Runtime;
  readonly seed: number;
  readonly firewall: Firewall | undefined;
  readonly #options: StageOptions;
  readonly #owned: Owned[] = [];
  #relay: Promise<TestRelay> | undefined;
  #closed: Promise<void> | undefined;

  constructor(options: StageOptions) {
    this.#options = options;
    this.firewall = options.firewall;
    this.runtime = options.runtime;
    this.seed = options.seed;
  }

  admits({ name, ours }: Entrant): boolean {
    return (ours || this.#options.peers) && (this.#options.only?.test(name) ?? true);
  }

  /** Returns how many runs to take: the scenario's own number, or fewer if `--runs` says so. */
  runs(wanted: number): number {
    return Math.min(wanted, this.#options.runs ?? wanted);
  }

  /** Closes the resource when the scenario ends. Resources are closed in reverse order. */
  own<T extends Owned>(thing: T): T {
    if (this.#closed) {
      // One concurrent branch of the scenario has failed, and this one was still running.
      void thing.close();
      throw new Error('The scenario is over.');
    }
    this.#owned.push(thing);
    return thing;
  }

  relay(): Promise<TestRelay> {
    this.#relay ??= startTestRelay('workerd').then((relay) => this.own(relay));
    return this.#relay;
  }

  /** Generating a history blocks this thread, so a scenario that sets up several things at once calls this first. */
  async makeHistories(lengths: readonly number[]): Promise<void> {
    for (const messages of lengths) await this.#options.histories.seed(messages);
  }

  async machine({ model, messages, runtime = this.runtime }: MachineSetUp = {}): Promise<Machine> {
    const machine = this.own(new Machine({ runtime, env: model?.settings }));
    if (messages) await this.#options.histories.give(machine, messages);
    return machine;
  }

  /** `through` is a proxy to put in front of the relay. */
  async pair(setUp: MachineSetUp & { readonly through?: { readonly url: string } } = {}): Promise<Pair> {
    const { url } = setUp.through ?? (await this.relay());
    const links = { window: this.own(await startFaultProxy(url)), engine: this.own(await startFaultProxy(url)) };
    const far = await this.machine(setUp);
    const near = await this.machine({ runtime: setUp.runtime });
    const serving = far.start(['serve', '--detach', '--relay', links.engine.url]);
    const [, name = '', code = ''] = await serving.says(/name +(\S+)\s+code +(\S+)/);
    await near.pair({ name, code }, links.window.url);
    return {
      far,
      near,
      links,
      name,
      enginePid: Number(await far.enginePid()),
      window: (route) => (route === 'local' ? far.window(['chat']) : near.window(['chat', '--at', name])),
    };
  }

  /** Lets the device ssh to `remote` as `devbox`, with this runtime on PATH, and returns the proxy between them. */
  async allowLogin(far: Machine, device: Machine, runtime: Runtime = this.runtime): Promise<FaultProxy> {
    const sshd = this.own(await startSshd(far, { bin: dirname(programOf(runtime)) }));
    const link = this.own(await startFaultProxy(sshd.url));
    sshd.admit(device, { port: Number(new URL(link.url).port) });
    return link;
  }

  close(): Promise<void> {
    this.#closed ??= this.#closeOwned();
    return this.#closed;
  }

  async #closeOwned(): Promise<void> {
    for (let thing = this.#owned.pop(); thing; thing = this.#owned.pop()) await thing.close();
  }
}
