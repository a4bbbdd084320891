// The seam to a device's own files: a disk for the terminal, and whatever a page is handed.
import type { Captured } from '@belay/conversation';

/** Something that a person has chosen. Nothing of it is read until the message is sent. */
export interface Picked {
  /** How the device finds it again. For a file on disk, its absolute path. */
  readonly source: string;
  readonly name: string;
  /** A folder has none. */
  readonly size?: number;
  /** It has no lasting path, as an image from the clipboard has none, so even a local window copies it. */
  readonly fleeting?: boolean;
}

export interface DeviceFiles {
  /** What a person means by this text, in any of the ways that terminals spell paths. Throws a refusal. */
  pick(typed: string): Picked[];
  /** The files, if this text is nothing but the full paths of files that exist. */
  recognise(pasted: string): Picked[] | undefined;
  /** The entries that the path could go on to, each as it should be typed. */
  complete(typed: string): Promise<{ readonly typed: string; readonly name: string; readonly size?: number }[]>;
  /** Lets the person pick, on a device where files have no paths to type. */
  choose?(): Promise<Picked[]>;
  clipboardImage(): Promise<Picked>;
  /** Makes a lasting copy of its bytes as they are now. */
  capture(picked: Picked): Promise<Captured>;
  /** A piece may be overwritten once the next is asked for. */
  read(copy: string, offset: number): AsyncIterable<Uint8Array>;
  release(copy: string): void;
}
