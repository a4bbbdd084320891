// A simulated network between windows and the engine, whose connections can be delayed, reset or silently dropped.
import { type OpenPipe, type Pipe, type PipeListener, refusals, type Transport } from '@belay/wire';
import type { Dice } from './random.ts';
import type { Process, Time } from './time.ts';

export interface Server {
  readonly process: Process;
  accept(device: string, open: OpenPipe): void;
}

class End implements Pipe {
  listener: PipeListener | undefined;
  other!: End;
  process: Process | undefined;
  readonly #connection: SimulatedConnection;
  #arrival = 0;

  constructor(connection: SimulatedConnection) {
    this.#connection = connection;
  }

  send(frame: Uint8Array): void {
    if (this.listener && this.process?.alive) this.other.arrive((listener) => listener.frame(frame));
  }

  close(): void {
    if (this.process?.alive) this.other.hangUp();
    this.listener = undefined;
  }

  hangUp(): void {
    this.arrive((listener) => {
      this.listener = undefined;
      listener.ended(refusals.lost());
    });
  }

  /** Delivers an event in order, after a delay. Events in flight when the connection is cut never arrive. */
  arrive(event: (listener: PipeListener) => void): void {
    const { time, resets } = this.#connection;
    this.#arrival = Math.max(this.#arrival, time.now + this.#connection.delay());
    time.after(this.#arrival - time.now, () => {
      const delivered = this.#connection.resets === resets && !this.#connection.silent;
      if (delivered && this.listener && this.process?.alive) event(this.listener);
    });
  }
}

class SimulatedConnection {
  readonly windowEnd: End = new End(this);
  readonly engineEnd: End = new End(this);
  readonly device: string;
  readonly time: Time;
  readonly delay: () => number;
  resets = 0;
  silent = false;

  constructor(device: string, time: Time, delay: () => number) {
    this.device = device;
    this.time = time;
    this.delay = delay;
    this.windowEnd.other = this.engineEnd;
    this.engineEnd.other = this.windowEnd;
  }

  reset(): void {
    this.resets++;
    this.silent = false;
    const ends = [this.windowEnd, this.engineEnd];
    for (const end of ends) end.send = () => {};
    for (const end of ends) end.hangUp();
  }
}

export class Network {
  server: Server | undefined;
  readonly #time: Time;
  readonly #dice: Dice;
  readonly #machine: string;
  readonly #unplugged = new Set<string>();
  #connections: SimulatedConnection[] = [];

  constructor(time: Time, dice: Dice, machine: string) {
    this.#machine = machine;
    this.#time = time;
    this.#dice = dice;
  }

  transport(device: string, process: Process): Transport {
    return { machine: this.#machine, isRelayed: true, dial: (listener) => this.#dial(device, process, listener) };
  }

  resetOne(): void {
    this.#dice.pick(this.#open())?.reset();
  }

  /** Makes one connection half open, without telling either end. */
  silenceOne(): void {
    const connection = this.#dice.pick(this.#open());
    if (connection) connection.silent = true;
  }

  /** Simulates a closed laptop: the device's connections go half open, and its dials get no answer. */
  unplug(device: string): void {
    this.#unplugged.add(device);
    for (const connection of this.#open()) if (connection.device === device) connection.silent = true;
  }

  plug(device: string): void {
    this.#unplugged.delete(device);
  }

  /** Resets the window's end of each silent connection, as an idle ping would. The engine's end stays half open. */
  heal(): void {
    this.#unplugged.clear();
    for (const { silent, windowEnd } of this.#open()) {
      const { listener } = windowEnd;
      if (!silent || !listener) continue;
      windowEnd.listener = undefined;
      windowEnd.process?.after(0, () => listener.ended(refusals.lost()));
    }
  }

  #open(): SimulatedConnection[] {
    this.#connections = this.#connections.filter(({ windowEnd }) => windowEnd.listener && windowEnd.process?.alive);
    return this.#connections;
  }

  #dial(device: string, process: Process, listener: PipeListener): Pipe {
    const dice = this.#dice;
    const usual = dice.pick([1, 10, 40, 150]) ?? 0;
    const connection = new SimulatedConnection(device, this.#time, () =>
      dice.chance(0.01) ? dice.between(0, 4_000) : dice.between(usual, 2 * usual),
    );
    const { windowEnd, engineEnd } = connection;
    const { server } = this;
    this.#connections.push(connection);
    connection.silent = this.#unplugged.has(device);
    windowEnd.listener = listener;
    windowEnd.process = process;
    process.onDeath(() => engineEnd.hangUp());
    if (!server?.process.alive) {
      windowEnd.hangUp();
    } else if (!connection.silent && process.alive) {
      engineEnd.process = server.process;
      server.process.onDeath(() => windowEnd.hangUp());
      server.accept(device, (engineListener) => {
        engineEnd.listener = engineListener;
        return engineEnd;
      });
    }
    return windowEnd;
  }
}
