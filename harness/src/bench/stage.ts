// All that one scenario starts, and the ending of it.
import { type FaultProxy, startFaultProxy } from '../fault-proxy.ts';
import { Machine, type Runtime } from '../machine.ts';
import { startTestRelay, type TestRelay } from '../relays.ts';
import type { Screen } from '../screen.ts';
import type { Firewall } from './firewall.ts';
import type { Histories } from './histories.ts';

export const SIDES = ['window', 'engine'] as const;
export type Side = (typeof SIDES)[number];

export const ROUTES = ['local', 'relay'] as const;
export type Route = (typeof ROUTES)[number];

export interface StageOptions {
  readonly runtime: Runtime;
  readonly histories: Histories;
  readonly firewall: Firewall | undefined;
}

export interface MachineSetUp {
  readonly model?: { readonly settings: Readonly<Record<string, string>> };
  /** The length of the conversation that is already in its workspace. */
  readonly messages?: number;
}

/** A serving machine and a device that is paired with it. */
export interface Pair {
  readonly far: Machine;
  readonly near: Machine;
  readonly servePid: number;
  readonly enginePid: number;
  /** What lies between each side and the relay. */
  readonly links: Readonly<Record<Side, FaultProxy>>;
  window(route: Route): Screen;
}

interface Owned {
  close(): Promise<void>;
}

export class Stage {
  readonly firewall: Firewall | undefined;
  readonly #options: StageOptions;
  readonly #owned: Owned[] = [];
  #relay: Promise<TestRelay> | undefined;
  #closed: Promise<void> | undefined;

  constructor(options: StageOptions) {
    this.#options = options;
    this.firewall = options.firewall;
  }

  /** Closes it when the scenario ends, before all that was owned earlier. */
  own<T extends Owned>(thing: T): T {
    this.#owned.push(thing);
    return thing;
  }

  relay(): Promise<TestRelay> {
    this.#relay ??= startTestRelay('workerd').then((relay) => this.own(relay));
    return this.#relay;
  }

  async machine({ model, messages }: MachineSetUp = {}): Promise<Machine> {
    const machine = this.own(new Machine({ runtime: this.#options.runtime, env: model?.settings }));
    if (messages) await this.#options.histories.give(machine, messages);
    return machine;
  }

  /** `through` stands in front of the relay. */
  async pair(setUp: MachineSetUp & { readonly through?: { readonly url: string } } = {}): Promise<Pair> {
    const { url } = setUp.through ?? (await this.relay());
    const links = { window: this.own(await startFaultProxy(url)), engine: this.own(await startFaultProxy(url)) };
    const far = await this.machine(setUp);
    const near = await this.machine();
    const serving = await far.serve(links.engine.url);
    await near.pair(serving, links.window.url);
    return {
      far,
      near,
      links,
      servePid: Number(serving.command.child.pid),
      enginePid: Number(await far.enginePid()),
      window: (route) => (route === 'local' ? far.window(['chat']) : near.window(['chat', '--at', serving.name])),
    };
  }

  /** Ends all that is here so far. The stage can then be set again. */
  async clear(): Promise<void> {
    this.#relay = undefined;
    for (let thing = this.#owned.pop(); thing; thing = this.#owned.pop()) await thing.close();
  }

  close(): Promise<void> {
    this.#closed ??= this.clear();
    return this.#closed;
  }
}
