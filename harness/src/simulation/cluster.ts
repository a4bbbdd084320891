// Several simulated engines with the same devices, and one conversation that moves between them.
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { WindowOptions } from '@belay/client';
import { checkMove, connectForMove, finishMove, type MoveProgress, runMove } from '@belay/client/move';
import type { ViewModel } from '@belay/client/view-model';
import type { EngineOptions } from '@belay/engine';
import { Home } from '@belay/home';
import { Refusal } from '@belay/wire';
import type { Device } from './device.ts';
import { HOMES_FOLDER, WINDOWS_FOLDER } from './folders.ts';
import { Process } from './time.ts';
import { type SimulatedWindow, World } from './world.ts';

const NAMES = ['alpha', 'beta', 'gamma'];
/** What a mover may end with. Any other refusal is a fault. */
const EXPECTED_CODES = [
  'moved',
  'move-declined',
  'move-unfinished',
  'move-unreachable',
  'move-cancelled',
  'move-taken',
];
const NO_COMMIT = '0'.repeat(40);

const EMPTY_WORKSPACE = {
  ...{ name: 'app', subfolder: '', bytes: { history: 0, files: 0, uncommitted: 0 } },
  ...{ uncommittedFiles: 0, unpushedCommits: 0, protectedFiles: [], staysBehind: [] },
};

/** Every engine has the same empty folder, so there are no files to carry. */
const TRANSFERS: Awaited<ReturnType<NonNullable<EngineOptions['transfers']>>> = {
  describe: async () => EMPTY_WORKSPACE,
  plan: async () => ({
    ...{ path: WINDOWS_FOLDER, has: [], shallow: [], notes: [] },
    ...{ isPartial: false, lacksFiles: false, needsLf: false },
  }),
  packAhead: async () => undefined,
  pack: async () => ({ bytes: 0, workspace: EMPTY_WORKSPACE, contents: NO_COMMIT }),
  land: async () => ({
    workspace: WINDOWS_FOLDER,
    path: WINDOWS_FOLDER,
    clone: undefined,
    branch: undefined,
    warnings: [],
  }),
  keep: () => {},
  discard: async () => {},
};

export interface Mover {
  readonly process: Process;
  readonly source: World;
  readonly target: World;
  readonly cancel: AbortController;
}

export class Cluster {
  /** The conversation begins at the first, which also has the time, the devices and the lists that all share. */
  readonly sites: readonly [World, ...World[]];
  readonly conversation: string = 'moving';
  /** How many moves a mover has seen through. */
  finished = 0;
  /** Set once a mover may find that the conversation has been removed. */
  isRemoving = false;
  #movers: Mover[] = [];
  readonly #root = mkdtempSync(join(HOMES_FOLDER, 'seed-'));

  constructor(seed: number) {
    const start = (name: string, beside?: World): World => {
      const home = new Home({ BELAY_HOME: join(this.#root, name) }).prepare();
      return new World(seed, undefined, { name, beside, engine: { home, transfers: async () => TRANSFERS } });
    };
    const [name = '', ...others] = NAMES;
    const first = start(name);
    this.sites = [first, ...others.map((other) => start(other, first))];
    first.store.create(this.conversation, WINDOWS_FOLDER);
  }

  /** The running engines that have the conversation, or a read-only copy of it. */
  get holders(): World[] {
    return this.sites.filter(({ engineProcess, store }) => engineProcess.alive && store.find(this.conversation));
  }

  get owners(): World[] {
    return this.holders.filter(({ store }) => !store.find(this.conversation)?.moved);
  }

  get movers(): Mover[] {
    this.#movers = this.#movers.filter(({ process }) => process.alive);
    return this.#movers;
  }

  get windows(): SimulatedWindow[] {
    return this.sites.flatMap(({ windows }) => windows);
  }

  /** Like a terminal, the window opens again wherever it has followed the conversation to. */
  openWindow(site: World, device: Device): void {
    const options = (process: Process): Partial<WindowOptions> => ({
      target: { mode: 'existing', conversation: this.conversation },
      directory: {
        list: async () =>
          this.sites.map((each) => ({
            name: each.name,
            address: each.name,
            prepare: async () => each.dialOptions(device, process),
          })),
      },
    });
    const follow = (model: ViewModel): void => {
      const next = this.sites.find(({ name }) => name === model.arrival?.machine.address);
      if (!next || window.model !== model) return;
      window.model = undefined;
      void model.close().then(() => {
        if (window.process.alive) this.openWindow(next, device);
        window.process.kill();
      });
    };
    const window = site.openWindow(device, options, (model) => model.subscribe(() => follow(model)));
  }

  /** Does what `belay move` does. */
  startMover(
    source: World,
    target: World,
    device: Device,
    watch: (progress: MoveProgress, mover: Mover) => void,
  ): void {
    const [{ time, faults }] = this.sites;
    const { conversation } = this;
    const clock = new Process(time, device.skew);
    const mover: Mover = { process: clock, source, target, cancel: new AbortController() };
    const [from, to] = [source, target].map((site) => ({
      engine: connectForMove(site.dialOptions(device, clock)),
      machine: site.name,
    }));
    if (!from || !to) return;
    const options = { conversation, source: from, target: to, clock };
    const run = async (): Promise<void> => {
      const check = await checkMove(options);
      if (check.kind === 'plan') {
        await runMove(check, { signal: mover.cancel.signal, onProgress: (progress) => watch(progress, mover) });
        this.finished++;
      } else if (check.forwarding.machine === target.name) await finishMove({ ...options, ...check });
    };
    this.#movers.push(mover);
    run()
      .catch((error: unknown) => {
        const isFirstDial = [from, to].some(({ engine }) => engine.state.state === 'ended');
        const isExpected =
          error instanceof Refusal && (!error.final || isFirstDial || EXPECTED_CODES.includes(error.code));
        const isRemoved = this.isRemoving && error instanceof Refusal && error.code === 'removed';
        if (!isExpected && !isRemoved && clock.alive) faults.push(error);
      })
      .finally(() => clock.kill());
  }

  close(): void {
    rmSync(this.#root, { recursive: true, force: true });
  }
}
