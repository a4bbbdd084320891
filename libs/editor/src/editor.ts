// What the editor surface is given, and the editor as one session sees it.
import type * as acp from '@agentclientprotocol/sdk';
import type { DeviceFiles, DeviceStore, WindowOptions } from '@belay/client';
import type { Build } from '@belay/wire';

export interface Destination extends Omit<WindowOptions, 'store' | 'target'> {
  /** The folder that was named on a remote machine. Empty if none was. */
  readonly dir: string;
}

export interface EditorFiles extends DeviceFiles {
  readonly spool: {
    /** Writes a temporary file, and returns its path. */
    storeBytes(bytes: Uint8Array): Promise<string>;
  };
}

export interface EditorStore extends DeviceStore {
  /** Lets other windows deliver what this one left unsent. */
  markClosed(window: string): void;
}

export interface EditorOptions {
  readonly build: Build;
  readonly files: EditorFiles;
  readonly userHome: string;
  /** What a new conversation starts with. */
  readonly choices: Pick<WindowOptions, 'agent' | 'model' | 'mode' | 'thinking'>;
  /** Called for each connection, so that a refusal reaches the editor, and a retry sees what the user has fixed. */
  destination(): Promise<Destination>;
  /** Makes a function that finds where a conversation has moved to, from where it last found it. */
  trackOwner(): (conversation: string) => Promise<Destination | undefined>;
  /** The store that the device's windows share. Called for each session, so that a failure reaches the editor. */
  store(): EditorStore;
  /** Writes a line to the editor's log. */
  log(line: string): void;
}

export interface Editor {
  readonly sessionId: string;
  readonly client: acp.AgentContext;
  readonly capabilities: acp.ClientCapabilities;
  update(update: acp.SessionUpdate): void;
  /** Shows Markdown of belay's own, apart from the agent's reply. */
  say(markdown: string): void;
}

export const toText = (text: string): acp.ContentBlock => ({ type: 'text', text });
