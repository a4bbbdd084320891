// What a journey plays on: a scripted model, machines and relays, all of which are gone when its test ends.
import { readFileSync } from 'node:fs';
import { test as base, type TestAPI } from 'vitest';
import { type Command, Machine, type MachineOptions, type RunOptions, type Runtime } from '../machine.ts';
import { type ScriptedModel, type Step, startModel } from '../model.ts';
import { startTestRelay, type TestRelay } from '../relays.ts';
import type { Screen, ScreenSize } from '../screen.ts';
import { type Gate, PAUSE, startGate } from './gate.ts';

/** Two machines that have paired: `far` serves, and `near` reaches it with `at`. */
export interface Pair {
  readonly far: Machine;
  readonly near: Machine;
  readonly name: string;
  readonly at: readonly string[];
  readonly serve: Command;
}

export interface PairOptions {
  readonly runtime?: Runtime;
  /** How each side reaches the relay. By default, straight to the shared one. */
  readonly via?: { readonly far: string; readonly near: string };
  readonly far?: Machine;
  readonly near?: Machine;
}

/** The reply to "story", which stops half way until the gate opens. */
export const STORY = { start: 'Once upon a time', whole: 'Once upon a time there was a rope.' } as const;

export const bash = (command: string): Step => ({ calls: [{ tool: 'bash', args: { command } }] });

type SharedRelay = () => Promise<TestRelay>;

export class Stage {
  readonly model: ScriptedModel;
  readonly gate: Gate;
  /** A workerd that the tests of a file share. */
  readonly relay: SharedRelay;
  readonly #owned: { close(): unknown }[] = [];

  constructor(model: ScriptedModel, gate: Gate, relay: SharedRelay) {
    this.relay = relay;
    this.model = this.own(model);
    this.gate = this.own(gate);
    model.script('', [{ text: 'Noted.' }]);
    model.script('story', [{ text: STORY.whole.replace(' there', `${PAUSE} there`), chunkSize: 4 }]);
    model.script('tally', [bash('echo ran >> tally.txt'), { text: 'Tallied.' }]);
  }

  own<T extends { close(): unknown }>(thing: T): T {
    this.#owned.push(thing);
    return thing;
  }

  /** A machine that has the model's settings. */
  machine({ env, ...options }: MachineOptions = {}): Machine {
    const settings = { ...this.model.settings, BELAY_MODEL_URL: `${this.gate.url}/v1` };
    return this.own(new Machine({ ...options, env: { ...settings, ...env } }));
  }

  /** A machine with no settings at all. */
  device(options?: MachineOptions): Machine {
    return this.own(new Machine(options));
  }

  /** A workerd for this test alone, to restart or to count wakes on. */
  async ownRelay(): Promise<TestRelay> {
    // The first to start builds the Worker, which is too slow to do several times at once.
    await this.relay();
    return this.own(await startTestRelay('workerd'));
  }

  async pair({ runtime, via, ...given }: PairOptions = {}): Promise<Pair> {
    const farRelay = via?.far ?? (await this.relay()).url;
    const { far = this.machine({ runtime }), near = this.device({ runtime }) } = given;
    const { command, name, code } = await far.serve(farRelay);
    await near.pair({ name, code }, via?.near ?? farRelay);
    return { far, near, name, at: ['--at', name], serve: command };
  }

  /** The message of each turn that the model was asked to begin, in order. A turn that is resumed comes again. */
  prompts(): string[] {
    return this.model.requests().flatMap(({ step, prompt }) => (step === 0 ? [prompt] : []));
  }

  async close(): Promise<void> {
    for (const thing of this.#owned.toReversed()) await thing.close();
  }
}

interface Fixtures {
  stage: Stage;
  sharedRelay: SharedRelay;
}

export const test: TestAPI<Fixtures> = base.extend<Fixtures>({
  sharedRelay: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      let started: Promise<TestRelay> | undefined;
      await use(() => (started ??= startTestRelay('workerd')));
      await (await started)?.close();
    },
    { scope: 'file' },
  ],
  stage: async ({ sharedRelay }, use) => {
    const model = await startModel();
    const stage = new Stage(model, await startGate(model.url), sharedRelay);
    await use(stage);
    await stage.close();
  },
});

/** A status line that ends in a round trip, which only a connected window has. */
export const CONNECTED: RegExp = /· \d+ ms$/;

/** Opens a window, and resolves once it is connected and has the keyboard. */
export async function open(
  machine: Machine,
  args: readonly string[] = [],
  options?: RunOptions & ScreenSize,
): Promise<Screen> {
  const window = machine.window(['chat', ...args], options);
  await window.shows(CONNECTED);
  await window.shows('› ');
  return window;
}

/** Sends a message, and resolves when its turn has ended with this reply. */
export async function talk(window: Screen, message: string, reply = 'Noted.'): Promise<void> {
  await window.send(message);
  await window.shows(new RegExp(`▌ ${message}\\n.*${reply}`, 's'));
  await window.loses('esc stops');
}

/** A zombie is not running, and in a container there may be nobody to collect one. */
export function isRunning(pid: number): boolean {
  try {
    if (process.platform === 'linux') return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
