// The interface to a device's own files: the disk in a terminal, or the files that a user hands to the page.
import type { Captured } from '@belay/conversation';

/** A file or folder that the user has chosen. Its content is not read until the message is sent. */
export interface PickedFile {
  /** The key by which the device finds the file again. For a file on disk, this is its absolute path. */
  readonly source: string;
  readonly name: string;
  /** Undefined for a folder. */
  readonly size?: number;
  /** The file has no lasting path (a clipboard image, for example), so it is copied even for a local engine. */
  readonly isTemporary?: boolean;
}

export interface DeviceFiles {
  /** Resolves a typed path, in any of the ways that terminals quote paths. Throws a refusal if that fails. */
  pick(typed: string): PickedFile[];
  /** Returns the files if the pasted text consists only of absolute paths of things to attach. */
  recognise(pasted: string): PickedFile[] | undefined;
  /** Completes a partly typed path. `typed` in each result is quoted as the user would have to type it. */
  complete(typed: string): Promise<{ readonly typed: string; readonly name: string; readonly size?: number }[]>;
  /** Opens a file picker, on a device whose files have no paths to type. */
  choose?(): Promise<PickedFile[]>;
  clipboardImage(): Promise<PickedFile>;
  /** Takes a durable copy of the file's current content. */
  capture(picked: PickedFile): Promise<Captured>;
  /** Copies a folder as one archive, and tells `notify` what it left out. A browser cannot pick folders. */
  captureFolder?(picked: PickedFile, notify: (sentence: string) => void): Promise<Captured>;
  /** Reads a copy in chunks. A chunk's buffer may be reused once the next chunk is requested. */
  read(copy: string, offset: number): AsyncIterable<Uint8Array>;
  release(copy: string): void;
  /** Frees the buffers of a transfer that only passes through this device. */
  passed?(bytes: number): void;
}
