// One simulated world: the real engine and the real client, on simulated time, disks and network.
import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { Agent } from '@belay/agent';
import { type DialOptions, ViewModel } from '@belay/client';
import type { Entry } from '@belay/conversation';
import { Engine, MIGRATIONS, Store } from '@belay/engine';
import { Home } from '@belay/home';
import { Refusal, refusals } from '@belay/wire';
import { simulatedAgent } from './agent.ts';
import { Device } from './device.ts';
import { Disk } from './disk.ts';
import { SimulatedGuard } from './guard.ts';
import { Network } from './network.ts';
import { Dice } from './random.ts';
import { Process, Time } from './time.ts';

const BUILD = { version: '1.0.0', time: 0 };
const DAY_MS = 86_400_000;

export interface SimulatedWindow {
  readonly device: Device;
  readonly process: Process;
  /** Undefined until it has opened. */
  model?: ViewModel;
}

export class World {
  readonly random: Dice;
  readonly time: Time = new Time();
  readonly disk: Disk = new Disk(MIGRATIONS);
  readonly guard: SimulatedGuard = new SimulatedGuard();
  readonly disks: readonly Disk[] = [this.disk, this.guard.disk];
  readonly network: Network;
  readonly devices: readonly Device[];
  readonly workspace: string = realpathSync(tmpdir());
  /** Every word that was typed, every word of an edit that was given up, and every tool call that ran. */
  readonly typed: string[] = [];
  readonly givenUp: Set<string> = new Set();
  readonly ran: string[] = [];
  /** Errors that should never happen, such as any in the engine's log. */
  readonly faults: unknown[] = [];
  #windows: SimulatedWindow[] = [];
  #engine!: Engine;
  #engineProcess!: Process;
  readonly #agent: Agent | undefined;

  /** Without `agent`, the world uses one that acts at random. */
  constructor(seed: number, agent?: Agent) {
    this.#agent = agent;
    this.random = new Dice(seed);
    this.network = new Network(this.time, this.random);
    this.devices = ['laptop', 'phone', 'desk'].map((name) => new Device(name, this.random.between(-DAY_MS, DAY_MS)));
    this.startEngine();
  }

  get windows(): SimulatedWindow[] {
    this.#windows = this.#windows.filter(({ process }) => process.alive);
    return this.#windows;
  }

  get engineProcess(): Process {
    return this.#engineProcess;
  }

  get store(): Store {
    return this.#engine.options.store;
  }

  startEngine(): void {
    if (this.#engineProcess?.alive) return;
    const process = new Process(this.time, 0);
    this.#engineProcess = process;
    const engine = new Engine({
      store: new Store(this.disk.mount(process), process),
      guard: this.guard.open(process),
      agent: this.#agent ?? simulatedAgent(process, this.random, this.ran),
      clock: process,
      build: BUILD,
      machine: 'far',
      home: new Home({ BELAY_HOME: '/nonexistent/.belay' }),
      userHome: '/nonexistent',
      settings: () => ({}),
      serve: () => Promise.reject(refusals.notServing()),
      log: (error) => process.alive && this.faults.push(error),
    });
    this.#engine = engine;
    void engine.exited.then(() => process.kill());
    this.network.server = {
      process,
      accept: (name, open) => engine.accept({ via: 'relay', device: { id: name, name } }, open, { folder: '/' }),
    };
  }

  dialOptions(device: Device, process: Process): DialOptions {
    return { transport: this.network.transport(device.name, process), clock: process, build: BUILD };
  }

  openWindow(device: Device): SimulatedWindow {
    const process = new Process(this.time, device.skew);
    const window: SimulatedWindow = { device, process };
    const target = { mode: 'latest', dir: this.workspace } as const;
    this.#windows.push(window);
    const { files } = device;
    ViewModel.open({ ...this.dialOptions(device, process), store: device.storeFor(process), files, target }).then(
      (model) => {
        window.model = model;
      },
      (error: unknown) => {
        // A device with no replica has nothing to show without a network, and says so.
        if (!(error instanceof Refusal) || error.final) this.faults.push(error);
        process.kill();
      },
    );
    return window;
  }

  closeWindow(window: SimulatedWindow): void {
    const { model, process } = window;
    window.model = undefined;
    void (model?.close() ?? Promise.resolve()).then(() => process.kill());
  }

  /** Returns the transcript as the engine stores it, and the engine's outcome for each request. */
  truth(): { readonly entries: Entry[]; outcomeOf(id: string): string | undefined } {
    const { store } = this.#engine.options;
    const summary = store.latest(this.workspace);
    if (!summary) return { entries: [], outcomeOf: () => undefined };
    const { transcript } = this.#engine.conversations.get(summary);
    const entries = [...transcript.pages()].flat().map((entry) => {
      return entry.kind === 'message' ? { ...entry, body: { text: transcript.expand(entry.body) } } : entry;
    });
    return { entries, outcomeOf: (id) => store.conversation(summary).findRequest(id)?.outcome };
  }
}
