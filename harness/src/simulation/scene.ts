// A simulated world for scripted tests. Its agent asks a question, or keeps a turn running, only when told to.
import './random.ts';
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

  settle(): Promise<void> {
    return this.world.time.pass(REST_MS);
  }

  async open(device: Device): Promise<ViewModel> {
    const window = this.world.openWindow(device);
    await this.settle();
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
      await this.settle();
    }
  }

  /** Starts editing the pending message that begins with `text`. */
  async edit(model: ViewModel, text: string): Promise<void> {
    model.edit(idOf(model, text));
    await this.settle();
  }

  async finishTurn(): Promise<void> {
    this.#finish();
    await this.settle();
  }

  async goOffline({ name }: Device): Promise<void> {
    this.world.network.unplug(name);
    await this.settle();
  }

  async goOnline(): Promise<void> {
    this.world.network.heal();
    await this.settle();
    await this.settle();
  }

  /** Runs `meanwhile` while the engine is down. */
  async restartEngine(meanwhile: () => void = () => {}): Promise<void> {
    this.world.engineProcess.kill();
    meanwhile();
    this.world.startEngine();
    await this.settle();
  }

  /**
   * A message that starts with `./` makes the agent ask to run it. One that starts with `long` runs until `finishTurn`.
   */
  #agent(): Agent {
    return {
      model: () => 'scripted',
      run: async (turn) => {
        const prompt = [...turn.history()].find((item) => item.kind === 'prompt')?.text ?? '';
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
