// The seam between the transport and an ssh client: one command on the far machine, and the person who lets it in.
import type { Readable, Writable } from 'node:stream';
import type { Refusal } from '@belay/wire';

export interface Prompt {
  readonly text: string;
  /** What is typed must not be shown. */
  readonly secret: boolean;
}

export interface Person {
  /** Undefined if they decline, or the signal aborts. Absent when there is no terminal to ask at. */
  ask?(prompt: Prompt, signal: AbortSignal): Promise<string | undefined>;
  /** Shows what the dial is waiting for, and how far along it is from 0 to 1. Undefined takes the line away. */
  tell(line: string | undefined, share?: number): void;
}

export interface Attempt extends Person {
  readonly command: string;
  /** Aborting it ends the session, and all that was started for it here. */
  readonly signal: AbortSignal;
  /** An earlier one got in, so the way is known to work when the network does. */
  readonly again: boolean;
  /** An earlier connection went silent, so one that is shared with other programs is not to be trusted. */
  readonly afterSilence: boolean;
}

export interface Session {
  readonly input: Writable;
  readonly output: Readable;
  readonly complaints: Complaints;
  /** The command is running, so there is nothing more to ask. */
  admitted(): void;
  /** Why it ended, for a session that never got as far as frames. */
  readonly ended: Promise<Refusal>;
}

export type SshClient = (attempt: Attempt) => Promise<Session>;

const KEPT_CHARACTERS = 4_000;

/** The end of what a session has written to its stderr. */
export class Complaints {
  text = '';

  add(more: string): void {
    this.text = (this.text + more.replaceAll('\r', '')).slice(-KEPT_CHARACTERS);
  }

  clear(): void {
    this.text = '';
  }

  get lines(): string[] {
    return this.text.split('\n').flatMap((line) => line.trim() || []);
  }
}
