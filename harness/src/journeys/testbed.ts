// The fixture for journey tests. It provides a scripted model, machines and relays, and closes them after the test.
import { readFileSync } from 'node:fs';
import { test as base, type TestAPI } from 'vitest';
import { type Command, Machine, type MachineOptions, type RunOptions, type Runtime } from '../machine.ts';
import { type ScriptedModel, type Step, startModel } from '../model.ts';
import { PAUSE, type PausingProxy, startPausingProxy } from '../pausing-proxy.ts';
import { startTestRelay, type TestRelay } from '../relays.ts';
import type { Screen, ScreenSize } from '../screen.ts';

/** Two paired machines. The remote one serves, and the local one reaches it with the arguments in `at`. */
export interface Pair {
  readonly remote: Machine;
  readonly local: Machine;
  readonly name: string;
  readonly at: readonly string[];
  readonly serve: Command;
}

export interface PairOptions {
  readonly runtime?: Runtime;
  /** The relay URL that each side uses. By default, both connect directly to the shared relay. */
  readonly via?: { readonly remote: string; readonly local: string };
  readonly remote?: Machine;
  readonly local?: Machine;
}

/** The reply to the message "story". It pauses after `start` until the test calls `gate.open`. */
export const STORY = { start: 'Once upon a time', whole: 'Once upon a time there was a rope.' } as const;

export const bash = (command: string): Step => ({ calls: [{ tool: 'bash', args: { command } }] });

type SharedRelay = () => Promise<TestRelay>;

export class Testbed {
  readonly model: ScriptedModel;
  readonly gate: PausingProxy;
  /** Starts or returns the workerd relay that all tests in a file share. */
  readonly relay: SharedRelay;
  readonly #owned: { close(): unknown }[] = [];

  constructor(model: ScriptedModel, gate: PausingProxy, relay: SharedRelay) {
    this.relay = relay;
    this.model = this.own(model);
    this.gate = this.own(gate);
    model.script('', [{ text: 'Noted.' }]);
    model.script('story', [{ text: STORY.whole.replace(' there', `${PAUSE} there`), chunkSize: 4 }]);
    model.script('tally', [bash('echo ran >> tally.txt'), { text: 'Tallied.' }]);
  }

  own<T extends { close(): unknown }>(resource: T): T {
    this.#owned.push(resource);
    return resource;
  }

  /** Creates a machine that is configured to use the scripted model. */
  machine({ env, ...options }: MachineOptions = {}): Machine {
    const settings = { ...this.model.settings, BELAY_MODEL_URL: `${this.gate.url}/v1` };
    return this.own(new Machine({ ...options, env: { ...settings, ...env } }));
  }

  /** Creates a machine with no settings. */
  device(options?: MachineOptions): Machine {
    return this.own(new Machine(options));
  }

  /** Starts a workerd relay for this test alone, so that the test can restart it or count its wake-ups. */
  async ownRelay(): Promise<TestRelay> {
    // Let the shared relay build the Worker first, since several builds at once are too slow.
    await this.relay();
    return this.own(await startTestRelay('workerd'));
  }

  async pair({ runtime, via, ...given }: PairOptions = {}): Promise<Pair> {
    const remoteRelay = via?.remote ?? (await this.relay()).url;
    const { remote = this.machine({ runtime }), local = this.device({ runtime }) } = given;
    const { command, name, code } = await remote.serve(remoteRelay);
    await local.pair({ name, code }, via?.local ?? remoteRelay);
    return { remote, local, name, at: ['--at', name], serve: command };
  }

  /** The user's message for each turn that the model was asked to start, in order. A resumed turn appears again. */
  prompts(): string[] {
    return this.model.requests().flatMap(({ step, prompt }) => (step === 0 ? [prompt] : []));
  }

  async close(): Promise<void> {
    for (const resource of this.#owned.toReversed()) await resource.close();
  }
}

interface Fixtures {
  testbed: Testbed;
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
  testbed: async ({ sharedRelay }, use) => {
    const model = await startModel();
    const testbed = new Testbed(model, await startPausingProxy(model.url), sharedRelay);
    await use(testbed);
    await testbed.close();
  },
});

/** Matches a status line that ends in a round-trip time, which only a connected window shows. */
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

/** Treats a zombie as not running, because a container may have no init process to reap it. */
export function isRunning(pid: number): boolean {
  try {
    if (process.platform === 'linux') return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
