// What a device stores about forwarded ports: which ones the user has opened, and which window listens for each.
import { createHash } from 'node:crypto';
import type { DeviceStore } from '@belay/client';
import { type Home, isLocked, type Lock, takeLock } from '@belay/home';

const encode = (port: number): Uint8Array => Buffer.from(String(port));
const decode = (value: Uint8Array): number => Number(Buffer.from(value).toString());

/** Everything is kept under this device's own address for the machine, which no other machine can claim. */
export class PortChoices {
  readonly #home: Home;
  readonly #store: DeviceStore;
  readonly #address: string;

  constructor(home: Home, store: DeviceStore, address: string) {
    this.#home = home;
    this.#store = store;
    this.#address = address;
  }

  /** Maps each job's port that the user has opened in this workspace to the local port that it last had. */
  async list(workspace: string): Promise<Map<number, number>> {
    const prefix = this.#prefix('chosen', workspace);
    const entries = await this.#store.list(prefix);
    return new Map(entries.map(([key, value]) => [Number(key.slice(prefix.length)), decode(value)]));
  }

  remember(workspace: string, port: number, local: number): Promise<void> {
    return this.#store.write([[this.#prefix('chosen', workspace) + port, encode(local)]], 'synced');
  }

  forget(workspace: string, port: number): Promise<void> {
    return this.#store.write([[this.#prefix('chosen', workspace) + port]], 'synced');
  }

  /** Takes the right to listen for this port of the machine, unless another window has it. */
  claim(at: number): Lock | undefined {
    const name = createHash('sha256').update(this.#address).digest('hex').slice(0, 16);
    const path = this.#home.run(`port-${name}-${at}.lock`);
    return isLocked(path) ? undefined : takeLock(path);
  }

  /** Tells the other windows where the one with the claim listens, or that it does not yet. */
  announce(at: number, local: number | undefined): Promise<void> {
    return this.#store.write([[this.#prefix('listening') + at, local ? encode(local) : undefined]], 'lazy');
  }

  async findAnnounced(at: number): Promise<number | undefined> {
    const value = await this.#store.get(this.#prefix('listening') + at);
    return value && decode(value);
  }

  #prefix(...parts: string[]): string {
    return `ports/${[this.#address, ...parts].map(encodeURIComponent).join('/')}/`;
  }
}
