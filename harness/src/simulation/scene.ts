// A world for a test that tells one story: its agent ends a turn only when told to, and asks when told to.
import './dice.ts';
import type { Agent } from '@belay/agent';
import type { ViewModel } from '@belay/client';
import type { Device } from './device.ts';
import { type SimulatedWindow, World } from './world.ts';

/** Longer than a redial, and than any delay of the network. */
const REST_MS = 20_000;

export class Scene {
  readonly world: World;
  readonly laptop: Device;
  readonly phone: Device;
  /** The messages that have started, and the commands that were allowed. */
  readonly started: string[] = [];
  readonly ran: string[] = [];
  readonly #windows = new Map<ViewModel, SimulatedWindow>();
  #finish = (): void => {};

  constructor() {
    this.world = new World(1, this.#agent());
    [this.laptop, this.phone] = this.world.devices as [Device, Device];
  }

  rest(): Promise<void> {
    return this.world.time.pass(REST_MS);
  }

  async open(device: Device): Promise<ViewModel> {
    const window = this.world.openWindow(device);
    await this.rest();
    if (!window.model) throw new Error(`The window did not open: ${this.world.faults.join(', ')}`);
    this.#windows.set(window.model, window);
    return window.model;
  }

  async kill(model: ViewModel): Promise<void> {
    await this.world.time.pass(0);
    this.#windows.get(model)?.process.kill();
  }

  async send(model: ViewModel, ...texts: string[]): Promise<void> {
    for (const text of texts) {
      model.type(text);
      model.enter();
      await this.rest();
    }
  }

  /** Opens the pending message that says this. */
  async edit(model: ViewModel, text: string): Promise<void> {
    model.edit(idOf(model, text));
    await this.rest();
  }

  async finishTurn(): Promise<void> {
    this.#finish();
    await this.rest();
  }

  async goOffline({ name }: Device): Promise<void> {
    this.world.network.unplug(name);
    await this.rest();
  }

  async goOnline(): Promise<void> {
    this.world.network.heal();
    await this.rest();
    await this.rest();
  }

  /** `meanwhile` happens while it is down. */
  async restartEngine(meanwhile: () => void = () => {}): Promise<void> {
    this.world.engineProcess.kill();
    meanwhile();
    this.world.startEngine();
    await this.rest();
  }

  /** A message that starts with `./` is a command to ask about. One that starts with `long` runs until told. */
  #agent(): Agent {
    return {
      model: () => 'scripted',
      run: async (turn) => {
        const prompt = [...turn.history()].find((memo) => memo.kind === 'prompt')?.text ?? '';
        this.started.push(prompt);
        const action = { kind: 'run', command: prompt } as const;
        const call = { id: `call-${this.started.length}`, tool: 'bash', subject: prompt, action };
        if (prompt.startsWith('./') && (await turn.permit(call))) this.ran.push(prompt);
        if (prompt.startsWith('long')) {
          await new Promise<void>((resolve) => {
            this.#finish = resolve;
            turn.signal.addEventListener('abort', () => resolve());
          });
          turn.steer();
        }
        return { status: 'done' };
      },
    };
  }
}

export function idOf({ view }: ViewModel, text: string): string {
  const id = view.pending.find((each) => each.text.startsWith(text))?.id;
  if (!id) throw new Error(`No pending message says ${text}`);
  return id;
}
