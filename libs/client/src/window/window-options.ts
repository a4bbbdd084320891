// The options that a window is opened with, and the conversation that they point to before the engine answers.
import type { WorktreeChoice } from '@belay/wire';
import type { ConversationLists } from '../board/conversation-list.ts';
import type { DialOptions, EngineConnection } from '../connection/engine-connection.ts';
import type { DeviceFiles, PickedFile } from '../device/device-files.ts';
import type { DeviceStore } from '../device/device-store.ts';
import { Replica } from '../device/replica-keys.ts';
import type { MachineDirectory } from '../follow/machine-directory.ts';
import type { Forwards, ForwardsOptions } from '../ports/forwards.ts';
import type { Viewer } from '../remote/file-viewer.ts';
import type { RemoteFiles } from '../remote/remote-files.ts';

/** The workspace's latest conversation, a new one there, or the one whose id starts with `conversation`. */
export type Target =
  | { readonly mode: 'latest'; readonly dir: string }
  | { readonly mode: 'new'; readonly dir: string; readonly worktree?: WorktreeChoice }
  | { readonly mode: 'existing'; readonly conversation: string };

export interface WindowOptions extends DialOptions {
  readonly store: DeviceStore;
  readonly target: Target;
  readonly files?: DeviceFiles;
  /** Called once, when the user first wants a file from another machine. */
  readonly viewer?: (remoteFiles: RemoteFiles) => Promise<Viewer>;
  /** Called once, when a remote conversation first has a port or a link to one. A page cannot listen, and has none. */
  readonly forwards?: (options: ForwardsOptions) => Promise<Forwards>;
  /** Reports this device's count of unread notes, if the engine is elsewhere. Returns a function that stops it. */
  readonly watchNotes?: (listener: (count: number) => void) => () => void;
  /** What makes a shell command on this device run on the engine's machine, such as `--host devbox`. */
  readonly machineOption?: string;
  /** Every machine's list, from which the window counts the conversations that wait elsewhere. */
  readonly machines?: ConversationLists;
  /** The machines that the conversation can be moved to, and followed to. */
  readonly directory?: MachineDirectory;
  /** The id of a window that has closed to follow its conversation, so that its draft and tray are this one's. */
  readonly windowId?: string;
  /** What to say as the window opens, such as that it has followed its conversation here. */
  readonly firstNotice?: string;
  /** A message to send as the window opens. A draft that the window restores stays as it is. */
  readonly firstMessage?: string;
  /** Files to attach to the first message. */
  readonly attach?: readonly PickedFile[];
  /** The environment for a local engine's tools. */
  readonly environment?: Record<string, string>;
  /** Whether a conversation that already has an environment keeps it. */
  readonly keepsEnvironment?: boolean;
  /** A connection that is already up, for the window to take over. */
  readonly connection?: EngineConnection;
  /** Whether the sessions' subscribers need every entry, however far behind they fall. */
  readonly needsEveryEntry?: boolean;
  /** Whether the window opens from the engine alone, and leaves the folder's latest conversation as the device has it. */
  readonly waitsForEngine?: boolean;
  /** Whether the window is a guest's, which only reads. */
  readonly isGuest?: boolean;
  /** The agent, model, mode and level of thinking that the conversation is to use from now on. */
  readonly agent?: string;
  readonly model?: string;
  readonly mode?: string;
  readonly thinking?: string;
}

/** The conversation that the target refers to, as far as the device can tell without the engine. */
export async function findCachedReplica(options: WindowOptions, newConversation: string): Promise<Replica | undefined> {
  const { store, target, transport } = options;
  if (options.waitsForEngine) return undefined;
  const address = transport.machine ?? '';
  if (target.mode === 'existing') {
    const engine = await Replica.engineAt(store, address);
    return engine === undefined ? undefined : Replica.findByIdPrefix(store, engine, target.conversation);
  }
  // Only the engine knows where the worktree will be.
  if (target.mode === 'new' && target.worktree) return undefined;
  const latest = await Replica.latest(store, address, target.dir);
  if (!latest || target.mode === 'latest') return latest;
  return new Replica(store, { ...latest.about, conversation: newConversation });
}
