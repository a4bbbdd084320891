// The machines that a terminal follows, with the list and the connection of each. A window borrows its machine's.
import { type ConnectionListener, connect, type DeviceStore, EngineConnection } from '@belay/client';
import { ConversationList, closeAfterDrop, findHomeFolder, KEEP_CONNECTED } from '@belay/client/board';
import { diskFiles } from '@belay/files';
import type { BoardMachines } from '@belay/terminal/board';
import { deviceName } from '@belay/transports/local';
import { type Cancel, final, systemClock } from '@belay/wire';
import { type Destination, type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import type { KnownMachine } from '../connect/known-machines.ts';
import { type Context, omitUndefined } from '../context.ts';

const ENGINE_CHECK_MS = 2_000;

interface Machine {
  readonly list: ConversationList;
  readonly flags: DestinationFlags;
  /** What the list's connection was dialled with. */
  destination?: Destination;
  isDialled?: boolean;
}

/** What a window needs to open on a machine. It dials for itself unless there is a `connection`. */
export interface Dialled extends Destination {
  readonly flags: DestinationFlags;
  readonly connection?: EngineConnection;
}

export class Machines implements BoardMachines {
  readonly #context: Context;
  readonly #store: DeviceStore;
  /** By address, which is empty for this machine. */
  readonly #machines = new Map<string, Machine>();
  readonly #listeners = new Set<() => void>();
  #window: { readonly machine: Machine; folder(): string } | undefined;
  #isClosed = false;

  constructor(context: Context, store: DeviceStore) {
    this.#context = context;
    this.#store = store;
  }

  get lists(): ConversationList[] {
    return [...this.#machines.values()].map(({ list }) => list);
  }

  get here(): BoardMachines['here'] {
    const [only, another] = this.#machines.values();
    const { list, destination } = this.#window?.machine ?? (only && !another ? only : this.#add(undefined, {}));
    if (!list.options.machine) return { list, dir: this.#context.folder };
    // The window may be in another task's worktree.
    const folder = this.#window?.folder();
    const listed = list.conversations?.find(({ workspace }) => workspace === folder);
    return {
      list,
      dir: (listed && findHomeFolder(listed)) ?? folder ?? (destination?.dir || list.workspaces[0] || ''),
    };
  }

  subscribe(listener: () => void): Cancel {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The flags that reach the list's machine. */
  flagsOf(list: ConversationList): DestinationFlags {
    return this.#find(list).flags;
  }

  /** Adds the machines that this device knows, without dialling them. */
  async addKnown({ withLocal }: { readonly withLocal: boolean }): Promise<void> {
    if (withLocal) this.#add(undefined, {});
    for (const { name, address, flags } of await this.#listKnown()) this.#add(address, flags).list.name = name;
  }

  /** Adds the machine that the flags name. It connects at once only if that may need the user. */
  async addNamed(flags: DestinationFlags): Promise<void> {
    const destination = await resolveDestination(this.#context, flags);
    const machine = this.#add(destination.transport.machine, flags);
    const known = await this.#findKnown(machine);
    machine.list.name = known?.name ?? machine.list.name;
    if (known && !known.needsLogin) return;
    await this.#connect(machine, destination).catch((error: unknown) => {
      if (!known) throw error;
    });
  }

  /** Dials each machine that has not been dialled yet. This never prompts. */
  dialAll(): void {
    for (const machine of this.#machines.values()) if (!machine.isDialled) void this.#dialQuietly(machine);
  }

  async connect(list: ConversationList): Promise<void> {
    const machine = this.#find(list);
    await this.#connect(machine, await resolveDestination(this.#context, machine.flags));
  }

  /** Prepares for a window on the list's machine. */
  async borrow(list: ConversationList): Promise<Dialled> {
    const { flags, destination } = this.#find(list);
    if (destination && list.isLive) return { ...destination, flags, connection: list.engine };
    return { ...(await resolveDestination(this.#context, flags)), flags };
  }

  /** Prepares for a window on the machine at `address`, whether or not it has a list yet. */
  async borrowAt(address: string | undefined, flags: DestinationFlags): Promise<Dialled> {
    const { list, destination } = this.#add(address, flags);
    // A connection that has just been kept may not have brought its list yet.
    const isUp = destination && list.engine?.state.state === 'connected';
    return isUp ? { ...destination, flags, connection: list.engine } : this.borrow(list);
  }

  /** Follows a machine on a connection that was dialled for a move. */
  keep(dialled: Dialled, engine: EngineConnection): void {
    const machine = this.#add(dialled.transport.machine, dialled.flags);
    this.#use(machine, dialled, engine.setListener(chooseOwner(dialled, engine)));
  }

  /** Follows a machine on the connection of a window that has opened there. */
  windowOpened(dialled: Dialled, engine: EngineConnection, folder: () => string): void {
    const machine = this.#add(dialled.transport.machine, dialled.flags);
    this.#window = { machine, folder };
    this.#use(machine, dialled, engine);
  }

  /** Returns the next owner of the window's connection. */
  windowClosing(dialled: Dialled, engine: EngineConnection): ConnectionListener {
    this.#window = undefined;
    return chooseOwner(dialled, engine);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(
      this.lists.map((list) => {
        const { engine } = list;
        return list.close().finally(() => engine?.close());
      }),
    );
  }

  #add(address: string | undefined, flags: DestinationFlags): Machine {
    const machine: Machine = this.#machines.get(address ?? '') ?? {
      flags,
      list: new ConversationList(address ?? deviceName(), {
        machine: address,
        store: this.#store,
        clock: systemClock,
        files: diskFiles(this.#context.home, address !== undefined),
        environment: address === undefined ? omitUndefined(process.env) : undefined,
        hasWindow: () => this.#window?.machine === machine,
        changed: () => {
          for (const listener of this.#listeners) listener();
        },
      }),
    };
    this.#machines.set(address ?? '', machine);
    return machine;
  }

  #find(list: ConversationList): Machine {
    return this.#add(list.options.machine, {});
  }

  async #connect(machine: Machine, destination: Destination): Promise<void> {
    const { connection } = await connect(destination);
    this.#use(machine, destination, connection.setListener(chooseOwner(destination, connection)));
  }

  async #dialQuietly(machine: Machine): Promise<void> {
    const before = machine.list.engine;
    machine.isDialled = true;
    try {
      const destination = await resolveDestination(this.#context, { ...machine.flags, batch: true });
      const known = await this.#findKnown(machine);
      if (this.#isClosed || machine.list.engine !== before) return;
      const engine = new EngineConnection(destination, KEEP_CONNECTED);
      if (known?.needsLogin) engine.close(final('needs-login', 'It needs a login.'));
      else engine.start();
      this.#use(machine, destination, engine);
    } catch (error) {
      machine.list.fail(error);
    }
  }

  #use(machine: Machine, destination: Destination, engine: EngineConnection): void {
    const before = machine.list.engine;
    machine.destination = destination;
    machine.isDialled = true;
    machine.list.use(engine);
    if (before === engine) return;
    before?.close();
    engine.subscribe(() => {
      const { state } = engine;
      // The machine is still there after a drop that was not redialled, and after a window's conversation was removed.
      const isReachable = state.state === 'ended' && (!state.why || state.why.code === 'removed');
      if (isReachable && machine.list.engine === engine) void this.#dialQuietly(machine);
      else if (state.state === 'ended' && state.why?.code === 'engine-stopped') void this.#awaitEngine(machine, engine);
    });
  }

  /** An engine that the user has stopped is not started again, but is followed once something else has started it. */
  async #awaitEngine(machine: Machine, ended: EngineConnection): Promise<void> {
    while (!machine.list.options.machine) {
      await new Promise((resolve) => setTimeout(resolve, ENGINE_CHECK_MS).unref());
      if (machine.list.engine !== ended) return;
      const running = await connect(this.#context.runningEngine()).catch(() => undefined);
      running?.connection.close();
      if (running) return this.#dialQuietly(machine);
    }
  }

  async #findKnown({ list }: Machine): Promise<KnownMachine | undefined> {
    return (await this.#listKnown()).find(({ address }) => address === list.options.machine);
  }

  async #listKnown(): Promise<KnownMachine[]> {
    return (await import('../connect/known-machines.ts')).listKnownMachines(this.#context);
  }
}

/** Without a window, a connection that could ask for a password is not redialled, but replaced by one that cannot. */
const chooseOwner = ({ share }: Destination, engine: EngineConnection): ConnectionListener =>
  share ? closeAfterDrop(engine) : KEEP_CONNECTED;
