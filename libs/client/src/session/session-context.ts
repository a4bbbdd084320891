// What all the sessions of one window share.
import type { Clock } from '@belay/wire';
import type { EngineConnection } from '../connection/engine-connection.ts';
import type { DeviceFiles } from '../device/device-files.ts';

export interface SessionContext {
  readonly windowId: string;
  readonly engine: EngineConnection;
  readonly clock: Clock;
  readonly files?: DeviceFiles;
  /** The name of the engine's machine. Undefined if the engine is on this machine. */
  readonly machine?: string;
  /** What to call that machine on screen. Nothing is stored under this name, since the user can change it. */
  readonly machineName?: string;
  /** What makes a shell command on this device run on the engine's machine, such as `--host devbox`. */
  readonly machineOption?: string;
  /** The environment for the agent's tools. Only a local engine uses it. */
  readonly environment?: Record<string, string>;
  /** Whether a conversation that already has an environment keeps it, because this is no window of the user's. */
  readonly keepsEnvironment?: boolean;
  /** Whether subscribers need every entry. Otherwise a session that falls far behind skips to the newest ones. */
  readonly needsEveryEntry?: boolean;
  /** A guest gets only the transcript, and never joins the controls. */
  readonly isGuest?: boolean;
}
