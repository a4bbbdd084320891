// A real engine in the test's own process, with the built-in agent, git and a store on disk, which a test can restart.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { outsideAgents } from '@belay/acp';
import { builtInAgent } from '@belay/agent';
import { Checkpoints } from '@belay/checkpoints';
import { type DialOptions, MemoryDeviceStore, type WindowOptions } from '@belay/client';
import { connectForMove, type MoveEnd } from '@belay/client/move';
import { ViewModel } from '@belay/client/view-model';
import type { Entry, Status } from '@belay/conversation';
import { Engine, Store } from '@belay/engine';
import { openGuard } from '@belay/guard';
import { type Environment, Home } from '@belay/home';
import { type PipeListener, refusals, systemClock, type Transport } from '@belay/wire';

const BUILD = { version: '1.0.0', time: 0 };

export class TestEngine {
  readonly name: string;
  readonly userHome: string;
  readonly workspace: string;
  readonly home: Home;
  readonly logged: unknown[] = [];
  settings: Environment;
  /** How far the engine's clock is ahead. */
  skew = 0;
  /** The bytes that have come in from all peers. */
  received = 0;
  /** Sees each frame on its way in. It may change the frame, or return false to drop the connection instead. */
  onFrame: (frame: Uint8Array) => boolean = () => true;
  engine!: Engine;
  readonly #closers: (() => unknown)[] = [];
  #stop!: () => Promise<void>;

  /** `prepare` runs before the engine's first start. */
  constructor(name: string, settings: Environment, prepare?: (engine: TestEngine) => void, under: string = tmpdir()) {
    this.name = name;
    this.userHome = realpathSync(mkdtempSync(join(under, 'belay-move-')));
    this.workspace = join(this.userHome, 'app');
    this.home = new Home({ BELAY_HOME: join(this.userHome, '.belay') }).prepare();
    this.settings = { PATH: process.env.PATH, HOME: this.userHome, BELAY_SANDBOX: 'off', ...settings };
    mkdirSync(this.workspace);
    prepare?.(this);
    this.#start();
  }

  get dialOptions(): DialOptions {
    return { transport: this.#transport, clock: systemClock, build: BUILD };
  }

  connect(): MoveEnd {
    const engine = connectForMove(this.dialOptions);
    this.#closers.push(() => engine.close());
    return { engine, machine: this.name };
  }

  /** Without `conversation`, the window starts a new one. */
  async open(conversation?: string, more: Partial<WindowOptions> = {}): Promise<ViewModel> {
    const target = conversation ? ({ mode: 'existing', conversation } as const) : ({ mode: 'new', dir: '.' } as const);
    const model = await ViewModel.open({ ...this.dialOptions, store: new MemoryDeviceStore(), target, ...more });
    this.#closers.push(() => model.close());
    return model;
  }

  read(id: string): { readonly status: Status; readonly entries: Entry[] } {
    const { transcript } = this.engine.conversations.get(this.engine.options.store.getByPrefix(id));
    return { status: transcript.status, entries: [...transcript.pages()].flat() };
  }

  async restart(): Promise<void> {
    await this.#stop();
    this.#start();
  }

  async close(): Promise<void> {
    for (const close of this.#closers) await close();
    await this.#stop();
    rmSync(this.userHome, { recursive: true, force: true });
  }

  #start(): void {
    const { home, userHome } = this;
    const log = (error: unknown): number => this.logged.push(error);
    const [store, guard] = [Store.open(home.engineStore, systemClock), openGuard(home)];
    const kept = new Checkpoints({ home, userHome, clock: systemClock, policies: guard.policies.bind(guard), log });
    const engine = new Engine({
      ...{ store, guard, home, userHome, log, build: BUILD, machine: this.name },
      clock: { ...systemClock, now: () => Date.now() + this.skew },
      agent: builtInAgent(),
      outside: outsideAgents(BUILD.version, async () => []),
      tasks: { undo: { model: () => undefined, run: (turn) => kept.run(turn) } },
      checkpoints: async () => kept,
      transfers: async () => kept.transfers,
      settings: () => this.settings,
      serve: () => Promise.reject(refusals.notServing()),
    });
    this.engine = engine;
    this.#stop = async (): Promise<void> => {
      await engine.exit('interrupted');
      for (const each of [store, guard, kept]) each.close();
    };
  }

  get #transport(): Transport {
    return {
      machine: this.name,
      dial: (window) => {
        let engine: PipeListener | undefined;
        let isOpen = true;
        const later = (event: () => void): void => void setImmediate(() => isOpen && event());
        const end = (...listeners: (PipeListener | undefined)[]): void => {
          isOpen = false;
          for (const listener of listeners) listener?.ended(refusals.lost());
        };
        const toWindow = (listener: PipeListener): ReturnType<Transport['dial']> => {
          engine = listener;
          return { send: (frame) => later(() => window.frame(frame)), close: () => later(() => end(window)) };
        };
        this.engine.accept({ via: 'local', device: { id: 'test', name: 'test' } }, toWindow, {
          folder: this.workspace,
          environment: this.settings,
        });
        const deliver = (frame: Uint8Array): void => {
          this.received += frame.length;
          if (this.onFrame(frame)) engine?.frame(frame);
          else end(engine, window);
        };
        return { send: (frame) => later(() => deliver(frame)), close: () => later(() => end(engine)) };
      },
    };
  }
}
