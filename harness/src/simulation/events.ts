// The random events of a simulation: user actions and faults.
import type { ViewModel } from '@belay/client';
import type { Device } from './device.ts';
import { corruptControls } from './faulty-window.ts';
import { Process } from './time.ts';
import type { SimulatedWindow, World } from './world.ts';

const MAX_WINDOWS = 5;

interface Scene {
  readonly world: World;
  readonly device: Device;
  readonly window: SimulatedWindow | undefined;
  readonly model: ViewModel | undefined;
}

interface Event {
  readonly weight: number;
  happen(scene: Scene): void;
}

/** Each word is one character, so a merge cannot split it. It is a surrogate pair, so a careless edit would. */
const FIRST_WORD = 0x20000;

export const findWords = (text: string): string[] => text.match(/[\u{20000}-\u{2ffff}]/gu) ?? [];

/** Types a word that has never been typed before, between any two that are there. */
function type({ world, model }: Scene): void {
  if (!model || model.view.watching) return;
  const draft = [...model.view.draft];
  const word = String.fromCodePoint(FIRST_WORD + world.typed.length);
  world.typed.push(word);
  model.type(
    draft.toSpliced(world.random.chance(0.7) ? draft.length : world.random.between(0, draft.length), 0, word).join(''),
  );
}

function enter({ world, model }: Scene): void {
  model?.enter({ steer: world.random.chance(0.15) });
}

const EVENTS: Readonly<Record<string, Event>> = {
  type: { weight: 24, happen: type },
  enter: { weight: 14, happen: enter },
  send: {
    weight: 12,
    happen(scene) {
      type(scene);
      enter(scene);
    },
  },
  answer: {
    weight: 10,
    happen({ world }) {
      for (const { model } of world.windows) {
        const id = model?.view.question?.id;
        if (id !== undefined && world.random.chance(0.6))
          model?.answer(id, world.random.chance(0.7) ? 'allow' : 'deny');
      }
    },
  },
  stop: { weight: 2, happen: ({ model }) => model?.stop() },
  edit: {
    weight: 5,
    happen({ world, model }) {
      const pending = world.random.pick(model?.view.pending ?? []);
      if (pending) model?.edit(pending.id);
    },
  },
  cancelEdit: {
    weight: 2,
    happen({ world, model }) {
      if (!model?.view.editing) return;
      for (const word of findWords(model.view.draft)) world.givenUp.add(word);
      model.cancelEdit();
    },
  },
  withdraw: {
    weight: 2,
    happen({ world, model }) {
      const pending = world.random.pick(model?.view.pending ?? []);
      if (!pending || !model) return;
      if (pending.id === model.view.editing) for (const word of findWords(model.view.draft)) world.givenUp.add(word);
      model.withdraw(pending.id);
    },
  },
  older: { weight: 1, happen: ({ model }) => model?.run('/older') },
  open: { weight: 12, happen: ({ world, device }) => world.windows.length < MAX_WINDOWS && world.openWindow(device) },
  close: { weight: 2, happen: ({ world, window }) => window?.model && world.closeWindow(window) },
  killWindow: { weight: 2, happen: ({ window }) => window?.process.kill() },
  killWindowWhileSending: {
    weight: 2,
    happen(scene) {
      const { window, world } = scene;
      if (!window) return;
      type(scene);
      window.device.afterWrite = (process) => process === window.process && process.kill();
      enter(scene);
      world.time.after(0, () => {
        window.device.afterWrite = () => {};
      });
    },
  },
  fillDevice: {
    weight: 1,
    happen({ world, device }) {
      device.full = true;
      world.time.after(world.random.between(0, 5_000), () => {
        device.full = false;
      });
    },
  },
  reset: { weight: 5, happen: ({ world }) => world.network.resetOne() },
  halfOpen: { weight: 2, happen: ({ world }) => world.network.silenceOne() },
  unplug: {
    weight: 4,
    happen({ world, device }) {
      world.network.unplug(device.name);
      world.time.after(world.random.between(0, 25_000), () => world.network.plug(device.name));
    },
  },
  newGeneration: {
    weight: 2,
    happen: ({ world, device }) =>
      corruptControls(world.dialOptions(device, new Process(world.time, 0)), world.workspace),
  },
  killEngine: { weight: 1, happen: ({ world }) => crash(world) },
  killEngineAfterACommit: {
    weight: 2,
    happen({ world }) {
      let commits = world.random.between(1, 8);
      for (const disk of world.disks) disk.afterCommit = () => --commits === 0 && crash(world);
    },
  },
  fillEngine: {
    weight: 1,
    happen({ world }) {
      const disk = world.random.chance(0.7) ? world.disk : world.guard.disk;
      disk.full = true;
      world.time.after(world.random.between(0, 6_000), () => {
        disk.full = false;
      });
    },
  },
};

export function crash(world: World): void {
  world.engineProcess.kill();
  if (world.random.chance(0.7)) for (const disk of world.disks) disk.losePower(world.random);
  world.time.after(world.random.between(0, 3_000), () => world.startEngine());
}

const WEIGHTED_EVENTS = Object.entries(EVENTS).flatMap(([name, { weight }]) =>
  Array.from({ length: weight }, () => name),
);

/** Runs one random event, and returns a description of it for the trace. */
export function happen(world: World, leftOut: readonly string[] = []): string {
  const { random: dice, windows, devices } = world;
  const name = dice.pick(WEIGHTED_EVENTS.filter((each) => !leftOut.includes(each))) ?? '';
  const window = dice.pick(windows);
  const device = dice.pick(devices);
  if (device) EVENTS[name]?.happen({ world, device, window, model: window?.model });
  const drafts = world.windows.map(
    ({ model }) => `${model?.window.id.slice(0, 4)}:${findWords(model?.view.draft ?? '').join('')}`,
  );
  const at = `window ${window?.model?.window.id.slice(0, 4)} on ${window?.device.name}, device ${device?.name}`;
  return `${name} (${at}) ${drafts.join(' ')}`;
}
