// One simulated world: the real engine and the real client, on simulated time, disks and network.
import type { Agent } from '@belay/agent';
import type { DialOptions, WindowOptions } from '@belay/client';
import { KEEP_CONNECTED, keepConnected } from '@belay/client/board';
import { ViewModel } from '@belay/client/view-model';
import type { Entry, Status } from '@belay/conversation';
import { Engine, type EngineOptions, MIGRATIONS, Store } from '@belay/engine';
import { Home } from '@belay/home';
import { Refusal, refusals } from '@belay/wire';
import { simulatedAgent } from './agent.ts';
import { SimulatedBoard } from './board.ts';
import { Device } from './device.ts';
import { Disk } from './disk.ts';
import { WINDOWS_FOLDER } from './folders.ts';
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

/** A conversation as the engine stores it. One that does not exist has no `id`. */
export interface Truth {
  readonly id?: string;
  readonly entries: Entry[];
  readonly status?: Status;
  /** The engine's outcome for a request. */
  outcomeOf(request: string): string | undefined;
}

/** What makes a world one of several, between whose engines a conversation moves. */
interface Site {
  readonly name: string;
  /** The world whose time, devices and records this one shares. */
  readonly beside?: World;
  readonly engine?: Partial<EngineOptions>;
}

export class World {
  readonly name: string;
  readonly random: Dice;
  readonly time: Time;
  readonly disk: Disk = new Disk(MIGRATIONS);
  readonly guard: SimulatedGuard = new SimulatedGuard();
  readonly disks: readonly Disk[] = [this.disk, this.guard.disk];
  readonly network: Network;
  readonly devices: readonly Device[];
  readonly workspace: string = WINDOWS_FOLDER;
  /** Every word that was typed, every word of an edit that was given up, and every tool call that ran. */
  readonly typed: string[];
  readonly givenUp: Set<string>;
  readonly ran: string[];
  /** The text of each task that a board gave back as refused, and the ids of the requests removed with their row. */
  readonly takenBack: string[] = [];
  readonly discarded: Set<string> = new Set();
  /** Errors that should never happen, such as any in the engine's log. */
  readonly faults: unknown[];
  #windows: SimulatedWindow[] = [];
  #boards: SimulatedBoard[] = [];
  #engine!: Engine;
  #engineProcess!: Process;
  readonly #agent: Agent | undefined;
  readonly #engineOptions: Site['engine'];

  /** Without `agent`, the world uses one that acts at random. */
  constructor(seed: number, agent?: Agent, { name, beside, engine }: Site = { name: 'far' }) {
    this.name = name;
    this.#engineOptions = engine;
    this.time = beside?.time ?? new Time();
    this.typed = beside?.typed ?? [];
    this.givenUp = beside?.givenUp ?? new Set();
    this.ran = beside?.ran ?? [];
    this.faults = beside?.faults ?? [];
    this.#agent = agent;
    this.random = beside?.random ?? new Dice(seed);
    this.network = new Network(this.time, this.random, name);
    this.devices =
      beside?.devices ??
      ['laptop', 'phone', 'desk'].map((each) => new Device(each, this.random.between(-DAY_MS, DAY_MS)));
    this.startEngine();
  }

  get windows(): SimulatedWindow[] {
    this.#windows = this.#windows.filter(({ process }) => process.alive);
    return this.#windows;
  }

  get boards(): SimulatedBoard[] {
    this.#boards = this.#boards.filter(({ process }) => process.alive);
    return this.#boards;
  }

  /** The ids of the conversations that the engine has in memory. */
  get loaded(): string[] {
    return this.#engine.conversations.all().map(({ store }) => store.id);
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
      machine: this.name,
      home: new Home({ BELAY_HOME: '/nonexistent/.belay' }),
      userHome: '/nonexistent',
      settings: () => ({}),
      serve: () => Promise.reject(refusals.notServing()),
      log: (error) => process.alive && this.faults.push(error),
      ...this.#engineOptions,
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

  openWindow(
    device: Device,
    more?: (process: Process) => Partial<WindowOptions>,
    opened?: (model: ViewModel) => void,
  ): SimulatedWindow {
    const process = new Process(this.time, device.skew);
    const window: SimulatedWindow = { device, process };
    const target = { mode: 'latest', dir: this.workspace } as const;
    this.#windows.push(window);
    const { files } = device;
    ViewModel.open({
      ...this.dialOptions(device, process),
      store: device.storeFor(process),
      files,
      target,
      ...more?.(process),
    }).then(
      (model) => {
        window.model = model;
        opened?.(model);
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

  /** A board in an open window shares that window's process and connection. */
  openBoard(place: Device | SimulatedWindow): SimulatedBoard {
    const window = place instanceof Device ? { device: place, process: new Process(this.time, place.skew) } : place;
    const { device, process, model }: SimulatedWindow = window;
    const engine = model?.window.engine ?? keepConnected(this.dialOptions(device, process));
    const board = new SimulatedBoard(device, process, engine, model !== undefined);
    this.#boards.push(board);
    return board;
  }

  /** Closes the board's window, if it has one, and leaves the process and the connection to the board. */
  async leaveWindowFor(board: SimulatedBoard): Promise<void> {
    const window = this.windows.find(({ process }) => process === board.process);
    if (!window?.model) return;
    this.#windows = this.#windows.filter((each) => each !== window);
    board.hasWindow = false;
    await window.model.close(KEEP_CONNECTED);
    board.show();
  }

  /** By default, the conversation is the one that the windows open. */
  truth(conversation?: string): Truth {
    const { store } = this.#engine.options;
    const summary = conversation ? store.find(conversation) : store.latest(this.workspace);
    if (!summary) return { entries: [], outcomeOf: () => undefined };
    const { transcript } = this.#engine.conversations.get(summary);
    const entries = [...transcript.pages()].flat().map((entry) => {
      return entry.kind === 'message' ? { ...entry, body: { text: transcript.expand(entry.body) } } : entry;
    });
    const outcomeOf = (id: string): string | undefined => store.conversation(summary).findRequest(id)?.outcome;
    return { id: summary.id, entries, status: transcript.status, outcomeOf };
  }
}
