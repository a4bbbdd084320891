// This browser as a device: its key, the machines that it has paired with, and each one's conversations.
import type { DialOptions, DirectoryEntry, EngineConnection, Greeting, MachineDirectory } from '@belay/client';
import { ConversationList, type ConversationLists, keepConnected } from '@belay/client/board';
import { type Invitation, type Machine, pairThrough, transportThrough } from '@belay/relay/ends';
import { type Keys, webCipher } from '@belay/secure';
import { type Connection, messageOf, type Request, systemClock } from '@belay/wire';
import { Signal } from '../ui/use-changes.ts';
import { BrowserDeviceStore } from './browser-device-store.ts';
import { BrowserFiles } from './browser-files.ts';
import { type Database, openDatabase, type StoredMachine, throwStorageError } from './database.ts';
import { loadKeys } from './keys.ts';
import { PushSubscriptions } from './push.ts';
import { ReturnedTexts } from './returned-texts.ts';
import { browserSockets } from './socket.ts';

export interface PairedMachine {
  readonly machine: StoredMachine;
  readonly dialOptions: DialOptions;
  readonly engine: EngineConnection;
  readonly list: ConversationList;
}

export class Device extends Signal implements ConversationLists {
  readonly db: Database;
  readonly files: BrowserFiles;
  readonly pushes: PushSubscriptions;
  readonly paired: Map<string, PairedMachine> = new Map();
  notifying = false;
  readonly returned: ReturnedTexts;
  /** Why notifications do not work although they are on. The next connection tries again. */
  pushFailure: string | undefined;
  /** The machine on which this tab has a conversation open. */
  #openMachine: string | undefined;
  readonly #keys: Keys;
  readonly #store: BrowserDeviceStore;
  /** The subscription that each connection has been sent, as JSON. */
  readonly #sentSubscriptions = new WeakMap<Connection, string>();
  readonly #tabs = new BroadcastChannel('device');

  static async open(): Promise<Device> {
    const db = await openDatabase();
    const device = new Device(db, await loadKeys(db));
    await Promise.all([device.#reload(), device.returned.load()]);
    device.files.sweep().catch(() => {});
    return device;
  }

  private constructor(db: Database, keys: Keys) {
    super();
    this.db = db;
    this.#keys = keys;
    this.#store = new BrowserDeviceStore(db);
    this.files = new BrowserFiles(db, this.#store);
    this.returned = new ReturnedTexts(this.#store, () => this.changed());
    this.pushes = new PushSubscriptions(db);
    this.#tabs.onmessage = (): void => void this.#reload();
  }

  get lists(): ConversationList[] {
    return [...this.paired.values()].map(({ list }) => list);
  }

  get directory(): MachineDirectory {
    const toEntry = ({ machine: { name }, dialOptions }: PairedMachine): DirectoryEntry => {
      return { name, address: name, prepare: async () => ({ ...dialOptions, files: this.files }) };
    };
    return { list: async () => [...this.paired.values()].map(toEntry) };
  }

  async pair({ name, code, relay }: Invitation, deviceName: string): Promise<void> {
    const network = { connect: browserSockets, clock: systemClock };
    const askCode = async (): Promise<string> => code;
    const machine = await pairThrough({ ...network, relay, name, deviceName, askCode, keys: this.#keys });
    await this.db.put('machines', { ...machine, deviceName }, name).catch(throwStorageError);
    // Otherwise the browser may evict the key and the outbox when space is short. WebKit on Linux has no `storage`.
    void navigator.storage?.persist();
    this.#drop(name);
    await this.#notifyTabs();
  }

  /** Removes the pairing, and all that this browser holds of that machine's conversations. */
  async forget(name: string): Promise<void> {
    const paired = this.paired.get(name);
    if (this.notifying) await this.pushes.replaceKey();
    await this.db.delete('machines', name).catch(throwStorageError);
    await this.#notifyTabs();
    if (paired) await this.wipeIfForgotten(paired);
    if (!this.notifying) return;
    if (this.paired.size === 0) return this.setNotifications(false);
    // A failure to subscribe shows as `pushFailure`, and a lost connection is made up for by the next.
    this.#sendSubscription().catch(() => {});
  }

  /** A closing window, perhaps in another tab, saves its state again, so each window calls this after it closes. */
  async wipeIfForgotten({ machine, list }: PairedMachine): Promise<void> {
    if (await this.db.get('machines', machine.name)) return;
    const owners = [machine.name, list.engineId];
    const keys = (await this.db.getAllKeys('shelf')).filter((key) => owners.includes(key.split('/')[1] ?? ''));
    await this.#store.write(
      keys.map((key) => [key]),
      'synced',
    );
    await this.files.sweep(0);
  }

  async setNotifications(on: boolean): Promise<void> {
    try {
      await (on ? this.pushes.turnOn() : this.pushes.turnOff());
      this.pushFailure = undefined;
      await this.#sendSubscription();
    } finally {
      await this.#notifyTabs();
    }
  }

  setOpenMachine(name: string | undefined): void {
    this.#openMachine = name;
  }

  wake(): void {
    for (const { engine } of this.paired.values()) engine.wake();
  }

  /** Tells each connected machine that does not know it yet. One that is offline is told on its next connection. */
  async #sendSubscription(): Promise<void> {
    const greetings = [...this.paired.values()].flatMap(({ engine }) => engine.greeting ?? []);
    if (greetings.length === 0) return;
    const subscription = await this.pushes.current().catch((error: unknown) => {
      this.#setPushFailure(messageOf(error));
      throw error;
    });
    this.#setPushFailure(undefined);
    const json = JSON.stringify(subscription ?? null);
    const send = async ({ connection }: Greeting): Promise<void> => {
      if (this.#sentSubscriptions.get(connection) === json) return;
      this.#sentSubscriptions.set(connection, json);
      await connection.open<Request>({ type: 'push', subscription }).next({});
    };
    await Promise.all(greetings.map(send));
  }

  #setPushFailure(sentence: string | undefined): void {
    this.pushFailure = sentence;
    this.changed();
  }

  #notifyTabs(): Promise<void> {
    this.#tabs.postMessage('changed');
    return this.#reload();
  }

  async #reload(): Promise<void> {
    const [machines, notifying] = await Promise.all([this.db.getAll('machines'), this.pushes.isOn()]);
    this.notifying = notifying;
    for (const [name, { machine, engine }] of this.paired) {
      const unchanged = machines.some((each) => JSON.stringify(each) === JSON.stringify(machine));
      if (!unchanged || engine.state.state === 'ended') this.#drop(name);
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
    const dialOptions: DialOptions = { transport, clock, build: { version: BELAY_VERSION, time: 0 } };
    const engine = keepConnected({ ...dialOptions, onConnected: () => this.#sendSubscription() });
    const list = new ConversationList(machine.name, {
      machine: machine.name,
      clock,
      store: this.#store,
      files: this.files,
      hasWindow: () => this.#openMachine === machine.name,
      changed: () => this.changed(),
    });
    this.paired.set(machine.name, { machine, dialOptions, engine, list });
    void list.open();
    list.use(engine);
  }

  #drop(name: string): void {
    const paired = this.paired.get(name);
    void paired?.list.close();
    paired?.engine.close();
    this.paired.delete(name);
  }
}
