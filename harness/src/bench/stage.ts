// All that one scenario starts, and the ending of it.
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
  /** For the text of replies. */
  readonly seed: number;
  /** Only entrants whose names match. */
  readonly only?: RegExp;
  /** At most this many runs of anything. */
  readonly runs?: number;
}

export interface MachineSetUp {
  readonly model?: { readonly settings: Readonly<Record<string, string>> };
  /** The length of the conversation that is already in its workspace. */
  readonly messages?: number;
  readonly runtime?: Runtime;
}

/** A serving machine and a device that is paired with it. */
export interface Pair {
  readonly far: Machine;
  readonly near: Machine;
  readonly name: string;
  readonly enginePid: number;
  /** What lies between each side and the relay. */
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

  /** How many runs to take, of the number that a scenario would like. */
  runs(wanted: number): number {
    return Math.min(wanted, this.#options.runs ?? wanted);
  }

  /** Closes it when the scenario ends, before all that was owned earlier. */
  own<T extends Owned>(thing: T): T {
    if (this.#closed) {
      // One branch of a scenario has failed, and another has carried on.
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

  /** Making a history holds this thread, so a scenario that sets up several things at once has its made first. */
  async makeHistories(lengths: readonly number[]): Promise<void> {
    for (const messages of lengths) await this.#options.histories.seed(messages);
  }

  async machine({ model, messages, runtime = this.runtime }: MachineSetUp = {}): Promise<Machine> {
    const machine = this.own(new Machine({ runtime, env: model?.settings }));
    if (messages) await this.#options.histories.give(machine, messages);
    return machine;
  }

  /** `through` stands in front of the relay. */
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

  /** Lets the device log in to `devbox`, where it finds this runtime, and resolves with the link between the two. */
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
