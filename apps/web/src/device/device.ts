// This browser as a device: its key, the machines that it has paired with, and each one's conversations.
import { type DialOptions, Directory } from '@belay/client';
import { type Invitation, type Machine, pairThrough, transportThrough } from '@belay/relay/ends';
import { type Keys, webCipher } from '@belay/secure';
import { type Connection, type Request, systemClock } from '@belay/wire';
import { Signal } from '../signal.ts';
import { type Database, openDatabase, refuse } from './database.ts';
import { BrowserFiles } from './files.ts';
import { loadKeys } from './keys.ts';
import { Pushes } from './push.ts';
import { BrowserShelf } from './shelf.ts';
import { browserSockets } from './socket.ts';

export interface Paired {
  readonly machine: Machine;
  readonly reach: DialOptions;
  readonly directory: Directory;
}

export class Device extends Signal {
  readonly db: Database;
  readonly files: BrowserFiles;
  readonly pushes: Pushes;
  readonly paired: Map<string, Paired> = new Map();
  notifying = false;
  /** The machine that this tab has a window on. */
  windowOn: string | undefined;
  readonly #keys: Keys;
  readonly #shelf: BrowserShelf;
  readonly #tabs = new BroadcastChannel('device');

  static async open(): Promise<Device> {
    const db = await openDatabase();
    const device = new Device(db, await loadKeys(db));
    await device.#read();
    device.files.sweep().catch(() => {});
    return device;
  }

  private constructor(db: Database, keys: Keys) {
    super();
    this.db = db;
    this.#keys = keys;
    this.#shelf = new BrowserShelf(db);
    this.files = new BrowserFiles(db, this.#shelf);
    this.pushes = new Pushes(db);
    this.#tabs.onmessage = (): void => void this.#read();
  }

  async pair({ name, code, relay }: Invitation, deviceName: string): Promise<void> {
    const network = { connect: browserSockets, clock: systemClock };
    const askCode = async (): Promise<string> => code;
    const machine = await pairThrough({ ...network, relay, name, deviceName, askCode, keys: this.#keys });
    await this.db.put('machines', machine, name).catch(refuse);
    // Or the browser may clear the key and the outbox when it is short of room. WebKit on Linux has no `storage`.
    void navigator.storage?.persist();
    this.#drop(name);
    await this.#share();
  }

  /** Removes the pairing, and all that this browser holds of that machine's conversations. */
  async forget(name: string): Promise<void> {
    const paired = this.paired.get(name);
    await this.db.delete('machines', name).catch(refuse);
    await this.#share();
    if (paired) await this.wipeIfForgotten(paired);
    if (this.notifying) await this.notify(this.paired.size > 0);
  }

  /** A window saves as it closes, perhaps in another tab, so each calls this afterwards. */
  async wipeIfForgotten({ machine, directory }: Paired): Promise<void> {
    if (await this.db.get('machines', machine.name)) return;
    const owners = [machine.name, directory.engine];
    const keys = (await this.db.getAllKeys('shelf')).filter((key) => owners.includes(key.split('/')[1] ?? ''));
    await this.#shelf.write(
      keys.map((key) => [key]),
      'synced',
    );
    await this.files.sweep(0);
  }

  async notify(on: boolean): Promise<void> {
    try {
      await (on ? this.pushes.turnOn() : this.pushes.turnOff());
      const connections = [...this.paired.values()].flatMap(({ directory }) => directory.link.greeting ?? []);
      // A machine that is away is told on its next connection.
      await Promise.all(connections.map(({ connection }) => this.#tellSubscription(connection)));
    } finally {
      await this.#share();
    }
  }

  wake(): void {
    for (const { directory } of this.paired.values()) directory.link.wake();
  }

  async #tellSubscription(connection: Connection): Promise<void> {
    const stream = connection.open<Request>({ type: 'push', subscription: await this.pushes.current() });
    await stream.next({});
  }

  #share(): Promise<void> {
    this.#tabs.postMessage('changed');
    return this.#read();
  }

  async #read(): Promise<void> {
    const [machines, notifying] = await Promise.all([this.db.getAll('machines'), this.pushes.isOn()]);
    this.notifying = notifying;
    for (const [name, { machine, directory }] of this.paired) {
      const stands = machines.some((each) => JSON.stringify(each) === JSON.stringify(machine));
      if (!stands || directory.link.state.state === 'ended') this.#drop(name);
    }
    for (const machine of machines) if (!this.paired.has(machine.name)) this.#add(machine);
    this.changed();
  }

  #add(machine: Machine): void {
    const clock = systemClock;
    const transport = transportThrough({
      machine,
      keys: this.#keys,
      clock,
      connect: browserSockets,
      cipher: webCipher,
    });
    const reach: DialOptions = { transport, clock, build: { version: BELAY_VERSION, time: 0 } };
    const directory = new Directory({
      ...reach,
      shelf: this.#shelf,
      files: this.files,
      errand: (connection) => this.#tellSubscription(connection),
      hasWindow: () => this.windowOn === machine.name,
      changed: () => this.changed(),
    });
    this.paired.set(machine.name, { machine, reach, directory });
    // If the remembered list cannot be read, the engine's still comes.
    directory.open().catch(() => {});
  }

  #drop(name: string): void {
    this.paired.get(name)?.directory.link.close();
    this.paired.delete(name);
  }
}
