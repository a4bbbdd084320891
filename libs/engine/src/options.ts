// The dependencies that an engine is given.
import type { Agent, OutsideAgents } from '@belay/agent';
import type { Checkpoints } from '@belay/checkpoints';
import type { Guard } from '@belay/guard';
import type { Environment, Home } from '@belay/home';
import type { NoteStore } from '@belay/notes';
import type { Accept, Build, Clock, Refusal } from '@belay/wire';
import type { Devices } from './store/devices.ts';
import type { Shares } from './store/shares.ts';
import type { Store } from './store/store.ts';
import type { TurnHooks } from './turn/hooks.ts';

/** Who can do the work of a turn. */
export interface Agents {
  /** The built-in agent. */
  readonly agent: Agent;
  readonly outside?: OutsideAgents;
  /** The agent for each task, by name. Any other task goes to the conversation's agent. */
  readonly tasks?: Readonly<Record<string, Agent>>;
}

export interface EngineOptions extends Agents {
  readonly hooks?: readonly TurnHooks[];
  readonly store: Store;
  /** Without this, the engine refuses requests about notes. */
  readonly notes?: NoteStore;
  readonly guard: Guard;
  /** The folder of the manual, which an agent may read without asking. */
  readonly manual?: string;
  readonly clock: Clock;
  readonly build: Build;
  /** The name of this machine. */
  readonly machine: string;
  readonly home: Home;
  readonly userHome: string;
  /** Merges a window's environment over the config. With no environment, it uses the engine's own. */
  settings(environment: Environment | undefined): Environment;
  /** Without this, the engine lists no checkpoints and makes no worktrees. */
  checkpoints?(): Promise<
    Pick<
      Checkpoints,
      | 'list'
      | 'listUnrecorded'
      | 'noteJob'
      | 'noteJobsEnded'
      | 'worktrees'
      | 'reviews'
      | 'writeDiff'
      | 'offerChanges'
      | 'forget'
    >
  >;
  /** Without this, no conversation can move from or to this engine. */
  transfers?(): Promise<WorkspaceTransfers>;
  /** Without this, commands run with no sandbox, and so are questions. */
  readonly sandbox?: SandboxSupport;
  /** The program and arguments that start `belay`. Without this, the engine runs no command for a remote user. */
  readonly ownCommand?: readonly string[];
  /** Keeps the machine from sleeping until the function that it returns is called. */
  keepAwake?(): () => void;
  /** Connects to a relay, so that paired devices can reach the engine. */
  serve(request: UplinkRequest): Promise<Uplink>;
  /** Posts to a push service, using the proxy settings in `env`. Resolves with the HTTP status. */
  post?(url: URL, headers: Record<string, string>, body: Uint8Array, env: Environment): Promise<number>;
  /** Logs an unexpected error. */
  log(error: unknown): void;
}

export type WorkspaceTransfers = Pick<
  Checkpoints['transfers'],
  'describe' | 'plan' | 'packAhead' | 'pack' | 'land' | 'keep' | 'discard'
>;

interface SandboxSupport {
  load(): Promise<typeof import('@belay/sandbox')>;
  /** The program and arguments that run the sandbox's bridge. */
  readonly bridge: readonly string[];
  /** Lets the MCP wrappers and plugins that an outside agent starts in this workspace ask the guard. */
  serveGuard?(workspace: string, settings: Environment): Promise<void>;
  /** The ports of the model and MCP servers that these settings name. No job's port is mirrored onto one. */
  listReservedPorts(settings: Environment, workspace: string): Promise<readonly number[]>;
}

export interface UplinkRequest {
  readonly relay: string;
  readonly token: string | undefined;
  /** Supplies the proxy settings. */
  readonly env: Environment;
  readonly devices: Devices;
  readonly guests: Pick<Shares, 'findByGuest' | 'spendGuess' | 'admit'>;
  readonly accept: Accept;
  report(event: UplinkEvent): void;
}

export type UplinkEvent =
  | { readonly type: 'up' }
  | { readonly type: 'down'; readonly why: Refusal }
  | { readonly type: 'paired'; readonly device: string }
  | { readonly type: 'code-spent'; readonly why: string };

/** The engine's connection to a relay. */
export interface Uplink {
  readonly name: string;
  /** The bytes that wait to be sent to the relay. */
  readonly backlog: number;
  mintCode(): string;
  invite(share: { invitation: string; conversation: string }, page?: string): { link: string; code: string };
  close(): Promise<void>;
}
