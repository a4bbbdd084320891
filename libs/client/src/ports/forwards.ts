// The interface through which a window opens another machine's ports on its device. A page has none.
import type { PortStatus } from '@belay/conversation';
import type { Clock } from '@belay/wire';
import type { EngineConnection } from '../connection/engine-connection.ts';
import type { DeviceStore } from '../device/device-store.ts';

export interface JobPorts {
  readonly workspace: string;
  readonly ports: readonly PortStatus[];
}

export interface ForwardsOptions {
  readonly engine: EngineConnection;
  readonly store: DeviceStore;
  readonly clock: Clock;
  /** The transport's address for the machine, and the user's name for it. */
  readonly address: string;
  readonly machine: string;
  changed(): void;
  failed(error: unknown): void;
}

export interface Forwards {
  /** The local port that each remembered `port` of the workspace last had. */
  readonly chosen: ReadonlyMap<number, number>;
  /** The local port that leads to each `at` now. */
  readonly opened: ReadonlyMap<number, number>;
  /** Opens those of the ports that are remembered, and closes all others. Never rejects. */
  follow(jobs: JobPorts): Promise<void>;
  /** Opens the port, and remembers it for the workspace. */
  open(port: PortStatus): Promise<void>;
  /** Closes the port in all of the device's windows. */
  forget(port: number): Promise<void>;
  /** Gives up this window's ports, which another may take over, and wants them again once `work` has returned. */
  whileClosed(work: () => void): Promise<void>;
  stop(): Promise<void>;
}
