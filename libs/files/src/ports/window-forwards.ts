// Keeps a window's forwards in step with the ports that jobs listen on, and with what the user has chosen to open.
// Of the windows that want a port, one listens. The others check on it, and one takes over when it has gone.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Forwards, ForwardsOptions, JobPorts } from '@belay/client';
import type { PortStatus } from '@belay/conversation';
import type { Home, Lock } from '@belay/home';
import { Alarm, SerialQueue } from '@belay/wire';
import { PortChoices } from './port-choices.ts';
import { PortForward } from './port-forward.ts';

/** How often to look at what the device's other windows have done. This sends nothing. */
const CHECK_MS = 500;

interface Held {
  readonly forward: PortForward;
  readonly lock: Lock;
  readonly local: number;
  readonly host: PortStatus['host'];
}

export class WindowForwards implements Forwards {
  chosen: ReadonlyMap<number, number> = new Map();
  opened: ReadonlyMap<number, number> = new Map();
  readonly #options: ForwardsOptions;
  readonly #choices: PortChoices;
  readonly #queue = new SerialQueue();
  readonly #timer: Alarm;
  /** The forwards that this window listens for, by the port of the machine. */
  readonly #held = new Map<number, Held>();
  /** The ports of the machine that could not be forwarded. They are tried again only when the user asks. */
  readonly #failed = new Set<number>();
  #jobs: JobPorts = { workspace: '', ports: [] };
  #isStopped = false;

  constructor(home: Home, options: ForwardsOptions) {
    this.#options = options;
    this.#choices = new PortChoices(home, options.store, options.address);
    this.#timer = new Alarm(options.clock, () => void this.follow(this.#jobs));
  }

  follow(jobs: JobPorts): Promise<void> {
    this.#jobs = jobs;
    return this.#queue.run(() => this.#update()).catch(this.#options.failed);
  }

  async open(status: PortStatus): Promise<void> {
    const { port, at } = status;
    const { workspace } = this.#jobs;
    // An engine that would refuse is found out before anything listens or is remembered.
    const forward = this.#createForward(status);
    await forward.confirm().catch((error: unknown) => {
      forward.close();
      throw error;
    });
    await this.#queue
      .run(async () => {
        this.#failed.delete(at);
        await this.#choices.remember(workspace, port, this.chosen.get(port) ?? port);
        await this.#update({ at, forward });
      })
      .finally(() => this.#held.get(at)?.forward === forward || forward.close());
  }

  forget(port: number): Promise<void> {
    return this.#queue.run(async () => {
      await this.#choices.forget(this.#jobs.workspace, port);
      await this.#update();
    });
  }

  async whileClosed(work: () => void): Promise<void> {
    await this.#queue.run(async () => {
      for (const at of this.#held.keys()) this.#release(at);
      // The open connections are reset by then.
      await nextTurn();
      work();
    });
    await this.follow(this.#jobs);
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    this.#timer.clear();
    return this.#queue.run(async () => {
      for (const at of this.#held.keys()) this.#release(at);
    });
  }

  async #update(confirmed?: { readonly at: number; readonly forward: PortForward }): Promise<void> {
    if (this.#isStopped) return;
    const { workspace, ports } = this.#jobs;
    if (ports.length > 0) this.#timer.set(CHECK_MS);
    const chosen = await this.#choices.list(workspace);
    // The machine says which of its ports leads to the job. It has no say in the local one beyond what was chosen.
    const wanted = ports.filter(({ port, at }) => chosen.has(port) && !this.#failed.has(at));
    for (const [at, { host }] of this.#held) {
      if (!wanted.some((each) => each.at === at && each.host === host)) this.#release(at);
    }
    const opened = new Map<number, number>();
    for (const status of wanted) {
      const { port, at } = status;
      const candidates = [this.opened.get(at), port, chosen.get(port)].filter((each) => each !== undefined);
      const forward = confirmed?.at === at ? confirmed.forward : undefined;
      const local = this.#held.get(at)?.local ?? (await this.#listenOrFind(status, candidates, forward));
      if (local) opened.set(at, local);
      if (!local || local === this.opened.get(at) || local === chosen.get(port)) continue;
      chosen.set(port, local);
      await this.#choices.remember(workspace, port, local);
    }
    if (describe(chosen, opened) === describe(this.chosen, this.opened)) return;
    this.chosen = chosen;
    this.opened = opened;
    this.#options.changed();
  }

  /** Resolves with the local port, on which this window or another listens. */
  async #listenOrFind(status: PortStatus, ports: number[], confirmed?: PortForward): Promise<number | undefined> {
    const { at, host } = status;
    const lock = this.#choices.claim(at);
    if (!lock) return (await this.#choices.findAnnounced(at)) ?? this.opened.get(at);
    const forward = confirmed ?? this.#createForward(status);
    try {
      await this.#choices.announce(at, undefined);
      const local = await forward.listen({ ports: [...new Set(ports)] });
      await this.#choices.announce(at, local);
      this.#held.set(at, { forward, lock, local, host });
      return local;
    } catch (error) {
      forward.close();
      lock.release();
      this.#failed.add(at);
      throw error;
    }
  }

  #createForward({ at, host }: PortStatus): PortForward {
    const { engine, clock, machine, failed } = this.#options;
    const forward: PortForward = new PortForward({
      engine,
      clock,
      machine,
      port: at,
      host,
      dir: this.#jobs.workspace,
      failed: (why) => {
        if (this.#held.get(at)?.forward !== forward) return;
        this.#failed.add(at);
        failed(why);
        void this.follow(this.#jobs);
      },
    });
    return forward;
  }

  #release(at: number): void {
    const held = this.#held.get(at);
    this.#held.delete(at);
    held?.forward.close();
    held?.lock.release();
  }
}

const describe = (...maps: ReadonlyMap<number, number>[]): string => JSON.stringify(maps.map((map) => [...map]));
