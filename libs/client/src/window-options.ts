// What a window is opened with, and which conversation that means before the engine has said.
import type { DeviceFiles, Picked } from './device-files.ts';
import type { DeviceStore } from './device-store.ts';
import type { FarFiles } from './far/far-files.ts';
import type { Viewer } from './far/viewer.ts';
import type { DialOptions, EngineConnection } from './link.ts';
import { Replica } from './replica.ts';

/** The workspace's latest conversation, a new one there, or the one whose id starts with `conversation`. */
export type Target =
  | { readonly mode: 'latest' | 'new'; readonly dir: string }
  | { readonly mode: 'existing'; readonly conversation: string };

export interface WindowOptions extends DialOptions {
  readonly shelf: DeviceStore;
  readonly target: Target;
  readonly files?: DeviceFiles;
  /** Called once, when a file from another machine is first wanted. */
  readonly viewer?: (far: FarFiles) => Promise<Viewer>;
  /** For a device that is not the engine's machine: tells how many of its own notes are unread, until it is stopped. */
  readonly watchNotes?: (listener: (count: number) => void) => () => void;
  /** For the tray, from the start. */
  readonly attach?: readonly Picked[];
  /** For a local engine's tools. */
  readonly environment?: Record<string, string>;
  /** A link that has connected already, for the window to take over. */
  readonly link?: EngineConnection;
  /** The agent and the model that the conversation is to use from now on. */
  readonly agent?: string;
  readonly model?: string;
}

/** `fresh` is the id for a new conversation. */
export async function recall({ shelf, target, transport }: WindowOptions, fresh: string): Promise<Replica | undefined> {
  const address = transport.machine ?? '';
  if (target.mode === 'existing') {
    const engine = await Replica.engineAt(shelf, address);
    return engine === undefined ? undefined : Replica.named(shelf, engine, target.conversation);
  }
  const latest = await Replica.latest(shelf, address, target.dir);
  return latest && target.mode === 'new' ? new Replica(shelf, { ...latest.about, conversation: fresh }) : latest;
}
