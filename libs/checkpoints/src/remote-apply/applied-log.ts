// What one checkout on this device has been given from each conversation on another machine.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder, replaceFile } from '@belay/home';
import { blobHash, type Version } from '../files/change.ts';
import type { AppliedVersion } from '../store/worktree-table.ts';

export interface LoggedVersion extends AppliedVersion {
  /** The file without the conversation's changes, as the other machine had it then. */
  readonly start: Version | undefined;
}

export class AppliedLog {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = makeFolder(folder);
  }

  /** Oldest first. */
  read(conversation: string): LoggedVersion[] {
    const path = join(this.#folder, conversation);
    return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : [];
  }

  /** Returns the id that starts this way, if just one does. */
  find(start: string): string | undefined {
    const [id, other] = this.#list().filter((name) => name.startsWith(start));
    return other ? undefined : id;
  }

  add(conversation: string, versions: readonly LoggedVersion[]): void {
    replaceFile(join(this.#folder, conversation), JSON.stringify([...this.read(conversation), ...versions]));
  }

  /** The blobs that later merges start from. */
  listBlobs(): string[] {
    const all = this.#list().flatMap((conversation) => this.read(conversation));
    return all.flatMap(({ version, start }) => [version, start].flatMap((each) => blobHash(each) ?? []));
  }

  #list(): string[] {
    return readdirSync(this.#folder).filter((name) => /^\w+$/.test(name));
  }
}
