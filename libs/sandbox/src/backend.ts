// What the sandbox needs from an operating system.
import type { Socket } from 'node:net';
import type { Containment } from '@belay/workspace';
import type { Command, Subprocess } from '@belay/workspace/processes';

/** What a command may do with a path and everything in it, unless a deeper mount says otherwise. */
export interface Mount {
  readonly path: string;
  readonly access: 'write' | 'read' | 'none';
  /** Where the content really is, if that is not `path`. */
  readonly source?: string;
}

export interface Backend {
  /** The private home and temp folder, at the paths where commands see them. */
  readonly home: Required<Mount>;
  readonly temp: Required<Mount>;
  readonly proxyUrl: string;
  /** Absent if commands have no loopback of their own. */
  readonly loopback?: Loopback;
  /** False once the sandbox has been closed, or has died. */
  readonly isOpen: boolean;
  /** Whether any process is running in the sandbox, as far as can be seen. */
  hasProcesses(): boolean;
  /** `mounts` are sorted, outermost first. The process leads a new session, and has no stdin. */
  start(command: Command, mounts: readonly Mount[], mayUseLocalPorts: boolean): Subprocess;
  close(): void;
}

/** The private loopback that a conversation's commands share (X3). */
export interface Loopback {
  /** The process whose entries in /proc describe the sandbox's network. */
  readonly pid: number;
  /** Listens on a port inside the sandbox. Resolves with false if the port is taken. */
  listen(port: number, connected: (socket: Socket) => void): Promise<boolean>;
  /** Returns the path of a Unix socket that leads to a port inside the sandbox. */
  expose(host: string, port: number): Promise<string>;
}

/** The message names the cause, and `fix` says how to get a working sandbox. */
export class SandboxUnavailable extends Error {
  readonly fix: string;
  readonly containment: Containment = 'unavailable';

  constructor(cause: string, fix: string) {
    super(cause);
    this.fix = fix;
  }
}

/** The machine can make a sandbox, but this one could not be set up, or failed its probe. */
export class SandboxFailed extends SandboxUnavailable {
  override readonly containment: Containment = 'failed';
}
