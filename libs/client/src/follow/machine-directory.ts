// The machines that a device can reach by itself, and the search among them for one engine. A forwarding record comes
// from another machine, so it only ever selects one of these, and nothing that it names is dialled (M3).
import { toBytes } from '@belay/conversation';
import { type EngineRoute, refusals } from '@belay/wire';
import type { DialOptions, EngineConnection, Greeting } from '../connection/engine-connection.ts';
import type { DeviceStore } from '../device/device-store.ts';
import { Replica } from '../device/replica-keys.ts';
import { connectForMove, reach } from '../move/move-end.ts';
import type { SessionContext } from '../session/session-context.ts';

/** A machine that has not answered by then counts as unreachable. */
const ANSWER_MS = 20_000;

type MachineOptions = DialOptions & Pick<SessionContext, 'environment' | 'files'>;

export interface DirectoryEntry {
  /** What the user calls the machine. */
  readonly name: string;
  /** The `machine` of its transport. Undefined for this device. */
  readonly address?: string;
  /** What makes a shell command on this device run there, such as `--host devbox`. */
  readonly option?: string;
  /** How this device reaches it, as a hint for the user of another device. */
  readonly route?: EngineRoute;
  /** Only with `mayPrompt` can a dial ask for a password, or install belay with progress shown. */
  prepare(how: { readonly mayPrompt: boolean }): Promise<MachineOptions>;
  /** Takes over a connection that was dialled with `mayPrompt`, so that the next window needs no second login. */
  keep?(connection: EngineConnection): void;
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
export function rememberEngine(
  store: DeviceStore,
  { address = '' }: Pick<DirectoryEntry, 'address'>,
  engine: string,
): Promise<void> {
  return store.write([[`engine/${address}`, toBytes(engine)]], 'lazy').catch(() => {});
}

export interface Search {
  /** The machines where this engine was last found are tried first. */
  readonly engine: string;
  /** Only a thorough search dials the machines where another engine was last found. */
  readonly isThorough: boolean;
  isWanted(greeting: Greeting): boolean | Promise<boolean>;
}

/** Connects, without a prompt, to the first machine that is wanted. */
export async function findMachine(
  directory: MachineDirectory,
  store: DeviceStore,
  { engine, isThorough, isWanted }: Search,
): Promise<Reached | undefined> {
  const likely = await listAddressesOf(directory, store, engine);
  const unknown = await listAddressesOf(directory, store, undefined);
  const others = isThorough ? (await directory.list()).filter((each) => !isAmong(likely, each)) : unknown;
  let found: Reached | undefined;
  const attempt = async (machine: DirectoryEntry): Promise<void> => {
    const options = await machine.prepare({ mayPrompt: false });
    const connection = connectForMove(options);
    const cancel = options.clock.after(ANSWER_MS, () => connection.close());
    try {
      const greeting = await reach({ engine: connection, machine: machine.name }, options.clock);
      if (isAmong(unknown, machine)) await rememberEngine(store, machine, greeting.welcome.engine);
      if (!(await isWanted(greeting)) || found) throw refusals.closed();
      found = { machine, options, connection, greeting };
    } finally {
      cancel();
      if (found?.connection !== connection) connection.close();
    }
  };
  for (const machines of [likely, others]) if (!found) await Promise.any(machines.map(attempt)).catch(() => {});
  return found;
}

const isAmong = (machines: readonly DirectoryEntry[], { address }: DirectoryEntry): boolean =>
  machines.some((each) => each.address === address);
