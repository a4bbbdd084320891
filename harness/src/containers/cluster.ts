// A Docker network with fresh containers on it, for one scenario. All of it is removed when the test ends.
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Network, type StartedNetwork } from 'testcontainers';
import { onTestFinished } from 'vitest';
import { Engine } from './engine.ts';
import { Host, type HostOptions } from './host.ts';
import type { HostKind } from './host-kinds.ts';
import type { Model } from './model.ts';
import { Relay } from './relay.ts';
import { currentRun, type RunSettings } from './run/settings.ts';
import type { TmuxWindow } from './tmux-window.ts';

export class Cluster {
  readonly #run: RunSettings;
  readonly #network: StartedNetwork;
  readonly #starts: Promise<Host>[] = [];

  /** Creates a network with no hosts. Call this inside a test. */
  static async open(): Promise<Cluster> {
    const run = currentRun();
    const network = await new Network({ nextUuid: () => `${run.prefix}-${randomUUID().slice(0, 8)}` }).start();
    const cluster = new Cluster(run, network);
    onTestFinished(({ task }) => {
      const title = `${basename(task.file.name, '.test.ts')}-${task.name.replace(/\W+/g, '-').slice(0, 60)}`;
      return cluster.#close(task.result?.state === 'fail' ? join(run.failures, title) : undefined);
    });
    return cluster;
  }

  private constructor(run: RunSettings, network: StartedNetwork) {
    this.#run = run;
    this.#network = network;
  }

  add(kind: HostKind, options: HostOptions = {}): Promise<Host> {
    const start = Host.start(kind, this.#run, this.#network, options);
    this.#starts.push(start);
    return start;
  }

  async #close(diagnosticsFolder: string | undefined): Promise<void> {
    const starts = await Promise.allSettled(this.#starts);
    const hosts = starts.flatMap((start) => (start.status === 'fulfilled' ? start.value : []));
    if (diagnosticsFolder) await saveDiagnostics(hosts, diagnosticsFolder);
    await Promise.all(hosts.map((host) => host.stop()));
    await this.#network.stop();
  }
}

async function saveDiagnostics(hosts: readonly Host[], folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  for (const host of hosts) {
    const files = await host.collectDiagnostics().catch((error) => new Map([[`${host.name}.log`, String(error)]]));
    for (const [name, text] of files) writeFileSync(join(folder, name), `${text}\n`);
  }
  console.error(`Screens and logs are in ${folder}`);
}

export interface Hosts {
  readonly cluster: Cluster;
  readonly engine: Engine;
  readonly model: Model;
  readonly relay: Relay;
  readonly surface: Host;
}

/** Starts an engine, a relay and a surface (the user's device), which are not yet paired. */
export async function threeHosts({ runtime, allowsSandbox }: Omit<HostOptions, 'name'> = {}): Promise<Hosts> {
  const cluster = await Cluster.open();
  const [engine, relay, surface] = await Promise.all([
    cluster.add('engine', { runtime, allowsSandbox }).then(Engine.start),
    cluster.add('relay').then(Relay.start),
    cluster.add('surface', { runtime }),
  ]);
  return { cluster, engine, model: engine.model, relay, surface };
}

export interface PairedHosts extends Hosts {
  /** The engine's machine name. */
  readonly name: string;
  /** Opens a window on the surface, and waits until it is connected. */
  chat(dir?: string): Promise<TmuxWindow>;
}

/** Matches a connected window's status line, which shows the model's name and a round-trip time. */
export const CONNECTED = /scripted.* \d+ ms$/m;

/** Starts the same hosts as `threeHosts`, with the engine serving and the surface paired. */
export async function pairedHosts(options?: Omit<HostOptions, 'name'>): Promise<PairedHosts> {
  const hosts = await threeHosts(options);
  const { engine, relay, surface } = hosts;
  const { name, code } = await engine.serve(relay);
  await surface.run(`echo ${code} | belay ls --at ${name} --relay ${relay.url}`);
  async function chat(dir?: string): Promise<TmuxWindow> {
    const window = await surface.window(`belay chat --at ${dir ? `${name}:${dir}` : name}`);
    await window.shows(CONNECTED);
    return window;
  }
  return { ...hosts, name, chat };
}
