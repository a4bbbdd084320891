// The machines that a device can reach by itself, and the search among them for one engine. A forwarding record comes
// from another machine, so it only ever selects one of these, and nothing that it names is dialled (M3).
import { toBytes } from '@belay/conversation';
import { refusals } from '@belay/wire';
import type { DialOptions, EngineConnection, Greeting } from '../connection/engine-connection.ts';
import { connect } from '../connection/one-off-requests.ts';
import type { DeviceStore } from '../device/device-store.ts';
import { Replica } from '../device/replica-keys.ts';
import type { SessionContext } from '../session/session-context.ts';

/** A machine that has not answered by then counts as unreachable. */
const ANSWER_MS = 20_000;

export type MachineOptions = DialOptions & Pick<SessionContext, 'environment' | 'files'>;

export interface DirectoryEntry {
  /** What the user calls the machine. */
  readonly name: string;
  /** The `machine` of its transport. Undefined for this device. */
  readonly address?: string;
  /** What makes a shell command on this device run there, such as `--host devbox`. */
  readonly option?: string;
  /** Only with `mayPrompt` can a dial ask for a password, or install belay with progress shown. */
  prepare(how: { readonly mayPrompt: boolean }): Promise<MachineOptions>;
}

export interface MachineDirectory {
  list(): Promise<readonly DirectoryEntry[]>;
  /** The machine for a name that the user has typed and that is not listed, such as a new ssh destination. */
  resolveUnlisted?(typed: string): DirectoryEntry;
}

/** The caller closes the connection. */
export interface Reached {
  readonly machine: DirectoryEntry;
  readonly options: MachineOptions;
  readonly connection: EngineConnection;
  readonly greeting: Greeting;
}

/** The machines at which this device has found the engine before. */
export async function listAddressesOf(
  directory: MachineDirectory,
  store: DeviceStore,
  engine: string | undefined,
): Promise<DirectoryEntry[]> {
  const machines = await directory.list();
  const engines = await Promise.all(machines.map(({ address = '' }) => Replica.engineAt(store, address)));
  return machines.filter((_, index) => engines[index] === engine);
}

/** Notes which engine is at an address, so that a later search starts there. A failed write only slows that search. */
export function rememberEngine(store: DeviceStore, { address = '' }: DirectoryEntry, engine: string): Promise<void> {
  return store.write([[`engine/${address}`, toBytes(engine)]], 'lazy').catch(() => {});
}

/**
 * Connects to the engine under any name or transport that this device has for it, without a prompt. Only a `thorough`
 * search dials the machines where another engine was last found.
 */
export async function findEngine(
  directory: MachineDirectory,
  store: DeviceStore,
  engine: string,
  { thorough }: { readonly thorough: boolean },
): Promise<Reached | undefined> {
  const likely = await listAddressesOf(directory, store, engine);
  const unknown = await listAddressesOf(directory, store, undefined);
  const isLikely = ({ address }: DirectoryEntry): boolean => likely.some((each) => each.address === address);
  const others = thorough ? (await directory.list()).filter((each) => !isLikely(each)) : unknown;
  for (const machines of [likely, others]) {
    let found: Reached | undefined;
    const attempt = async (machine: DirectoryEntry): Promise<Reached> => {
      const reached = await reach(machine);
      const { engine: there } = reached.greeting.welcome;
      const isWanted = there === engine && !found;
      if (isWanted) found = reached;
      else reached.connection.close();
      if (isWanted || unknown.some(({ address }) => address === machine.address))
        await rememberEngine(store, machine, there);
      if (!isWanted) throw refusals.closed();
      return reached;
    };
    const reached = await Promise.any(machines.map(attempt)).catch(() => undefined);
    if (reached) return reached;
  }
  return undefined;
}

async function reach(machine: DirectoryEntry): Promise<Reached> {
  const options = await machine.prepare({ mayPrompt: false });
  const timeout = new AbortController();
  const cancel = options.clock.after(ANSWER_MS, () => timeout.abort());
  return { machine, options, ...(await connect(options, timeout.signal).finally(cancel)) };
}
