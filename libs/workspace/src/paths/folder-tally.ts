// The limits on an uploaded folder, and the names that it may hold. The device and the engine both apply them.
import { dirname } from 'node:path';
import { folderRefusals } from '@belay/wire';
import { foldCase } from './kinds.ts';

export const MAX_UPLOAD_ENTRIES = 10_000;
/** With its headers, the archive of the largest folder is still within the limit for one file. */
const MAX_UPLOAD_MIB = 512;

/** Whether a relative path only descends, and has no part that any file system would read as `.git`. */
export const isPlainPath = (path: string): boolean =>
  !path.includes('\0') && path.split('/').every((part) => !['', '.', '..'].includes(part) && foldCase(part) !== '.git');

export class FolderTally {
  readonly #name: string;
  readonly #subfolders = new Set<string>();
  #files = 0;
  #bytes = 0;

  /** `name` is what a refusal calls the folder. */
  constructor(name: string) {
    this.#name = name;
  }

  get isEmpty(): boolean {
    return this.#files === 0;
  }

  get subfolders(): ReadonlySet<string> {
    return this.#subfolders;
  }

  /** Counts the file or link at a plain path, and the folders above it. Throws a refusal once a limit is passed. */
  add(path: string, size: number): void {
    this.#files++;
    this.#bytes += size;
    for (let parent = dirname(path); parent !== '.' && !this.#isOverLimit; parent = dirname(parent)) {
      this.#subfolders.add(parent);
    }
    if (this.#isOverLimit) throw folderRefusals.tooLarge(this.#name, MAX_UPLOAD_ENTRIES, MAX_UPLOAD_MIB);
  }

  get #isOverLimit(): boolean {
    return this.#files + this.#subfolders.size > MAX_UPLOAD_ENTRIES || this.#bytes > MAX_UPLOAD_MIB * 2 ** 20;
  }
}
