// Everything that an engine is given.

import type { Checkpoints } from '@belay/checkpoints';
import type { Guard } from '@belay/guard';
import type { Environment, Home } from '@belay/home';
import type { NoteStore } from '@belay/notes';
import type { Accept, Build, Clock, Refusal } from '@belay/wire';
import type { Devices } from './store/devices.ts';
import type { Store } from './store/store.ts';
import type { Crew } from './turn/crew.ts';

export interface EngineOptions extends Crew {
  readonly store: Store;
  /** Without it, the engine takes no notes. */
  readonly notes?: NoteStore;
  readonly guard: Guard;
  /** The folder of the manual, which an agent may read unasked. */
  readonly manual?: string;
  readonly clock: Clock;
  readonly build: Build;
  /** What this machine is called. */
  readonly machine: string;
  readonly home: Home;
  readonly userHome: string;
  /** An opener's environment over the config. With none, that of whoever started the engine. */
  settings(environment: Environment | undefined): Environment;
  /** Without it, the engine has no checkpoints and makes no worktrees. */
  checkpoints?(): Promise<Pick<Checkpoints, 'list' | 'worktree' | 'forget'>>;
  /** Makes the engine reachable through a relay. */
  serve(request: UplinkRequest): Promise<Uplink>;
  /** Hands a push to its service, through that environment's proxy. Resolves with the status. */
  post?(url: URL, headers: Record<string, string>, body: Uint8Array, env: Environment): Promise<number>;
  /** For faults that are the engine's own. */
  log(error: unknown): void;
}

export interface UplinkRequest {
  readonly relay: string;
  readonly token: string | undefined;
  /** For its proxy settings. */
  readonly env: Environment;
  readonly devices: Devices;
  readonly accept: Accept;
  report(event: UplinkEvent): void;
}

export type UplinkEvent =
  | { readonly type: 'up' }
  | { readonly type: 'down'; readonly why: Refusal }
  | { readonly type: 'paired'; readonly device: string }
  | { readonly type: 'code-spent'; readonly why: string };

export interface Uplink {
  readonly name: string;
  mintCode(): string;
  close(): Promise<void>;
}
