// A simulated network between windows and the engine: late, reset, or silently dead.
import { type OpenPipe, type Pipe, type PipeListener, refusals, type Transport } from '@belay/wire';
import type { Dice } from './dice.ts';
import type { Process, Time } from './time.ts';

export interface Server {
  readonly process: Process;
  accept(device: string, open: OpenPipe): void;
}

class End implements Pipe {
  listener: PipeListener | undefined;
  other!: End;
  process: Process | undefined;
  readonly #wire: Wire;
  #arrival = 0;

  constructor(wire: Wire) {
    this.#wire = wire;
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

  /** In order, after a delay. What is on its way when the wire is cut never arrives. */
  arrive(event: (listener: PipeListener) => void): void {
    const { time, era } = this.#wire;
    this.#arrival = Math.max(this.#arrival, time.now + this.#wire.delay());
    time.after(this.#arrival - time.now, () => {
      const delivered = this.#wire.era === era && !this.#wire.silent;
      if (delivered && this.listener && this.process?.alive) event(this.listener);
    });
  }
}

class Wire {
  readonly near: End = new End(this);
  readonly far: End = new End(this);
  readonly device: string;
  readonly time: Time;
  readonly delay: () => number;
  era = 0;
  silent = false;

  constructor(device: string, time: Time, delay: () => number) {
    this.device = device;
    this.time = time;
    this.delay = delay;
    this.near.other = this.far;
    this.far.other = this.near;
  }

  reset(): void {
    this.era++;
    this.silent = false;
    const ends = [this.near, this.far];
    for (const end of ends) end.send = () => {};
    for (const end of ends) end.hangUp();
  }
}

export class Network {
  server: Server | undefined;
  readonly #time: Time;
  readonly #dice: Dice;
  readonly #unplugged = new Set<string>();
  #wires: Wire[] = [];

  constructor(time: Time, dice: Dice) {
    this.#time = time;
    this.#dice = dice;
  }

  transport(device: string, process: Process): Transport {
    return { machine: 'far', dial: (listener) => this.#dial(device, process, listener) };
  }

  resetOne(): void {
    this.#dice.pick(this.#open())?.reset();
  }

  /** Neither end is told. */
  silenceOne(): void {
    const wire = this.#dice.pick(this.#open());
    if (wire) wire.silent = true;
  }

  /** As when a lid closes: its connections go half open, and its dials go nowhere. */
  unplug(device: string): void {
    this.#unplugged.add(device);
    for (const wire of this.#open()) if (wire.device === device) wire.silent = true;
  }

  plug(device: string): void {
    this.#unplugged.delete(device);
  }

  /** A window's end of a silent wire is reset, as an idle ping would see to. The engine's stays half open. */
  heal(): void {
    this.#unplugged.clear();
    for (const { silent, near } of this.#open()) {
      const { listener } = near;
      if (!silent || !listener) continue;
      near.listener = undefined;
      near.process?.after(0, () => listener.ended(refusals.lost()));
    }
  }

  #open(): Wire[] {
    this.#wires = this.#wires.filter(({ near }) => near.listener && near.process?.alive);
    return this.#wires;
  }

  #dial(device: string, process: Process, listener: PipeListener): Pipe {
    const dice = this.#dice;
    const usual = dice.pick([1, 10, 40, 150]) ?? 0;
    const wire = new Wire(device, this.#time, () =>
      dice.chance(0.01) ? dice.between(0, 4_000) : dice.between(usual, 2 * usual),
    );
    const { near, far } = wire;
    const { server } = this;
    this.#wires.push(wire);
    wire.silent = this.#unplugged.has(device);
    near.listener = listener;
    near.process = process;
    process.onDeath(() => far.hangUp());
    if (!server?.process.alive) {
      near.hangUp();
    } else if (!wire.silent && process.alive) {
      far.process = server.process;
      server.process.onDeath(() => near.hangUp());
      server.accept(device, (engineListener) => {
        far.listener = engineListener;
        return far;
      });
    }
    return near;
  }
}
