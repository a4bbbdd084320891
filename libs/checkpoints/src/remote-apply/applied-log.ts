// What one checkout on this device has been given from each conversation on another machine.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeFolder, replaceFile } from '@belay/home';
import type { OfferedFile } from '@belay/wire';
import { blobHash, isSame, type Version } from '../files/change.ts';
import type { FileName } from '../files/file-name.ts';
import type { AppliedVersion } from '../store/worktree-table.ts';
import { followUndo } from '../worktree/follow-undo.ts';

export interface LoggedVersion extends AppliedVersion {
  /** The file without the conversation's changes, as the other machine had it then. */
  readonly start: Version | undefined;
  /** Set while an undo has taken it back. */
  readonly isUndone?: boolean;
}

/** Keeps the version as it was offered, which may have other line endings than the one that was merged. */
export function toLogged(applied: AppliedVersion, offered: OfferedFile | undefined): LoggedVersion {
  const merged = applied.merged ?? (isSame(applied.version, offered?.to) ? undefined : applied.version);
  return { ...applied, version: offered?.to, merged, start: offered?.from };
}

export class AppliedLog {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = makeFolder(folder);
  }

  /** Oldest first. */
  read(conversation: string): LoggedVersion[] {
    return this.#readAll(conversation).filter(({ isUndone }) => !isUndone);
  }

  /** Returns the id that starts this way, if just one does. */
  find(start: string): string | undefined {
    const [id, other] = this.#list().filter((name) => name.startsWith(start));
    return other ? undefined : id;
  }

  add(conversation: string, versions: readonly LoggedVersion[]): void {
    this.#write(conversation, [...this.read(conversation), ...versions]);
  }

  noteUndo(conversation: string, restored: ReadonlySet<FileName>): void {
    const earlier = this.#readAll(conversation).filter(({ isUndone }) => isUndone);
    const { applied, undone } = followUndo({ applied: this.read(conversation), undone: earlier }, restored);
    this.#write(conversation, [
      ...applied.map((each) => ({ ...each, isUndone: undefined })),
      ...undone.map((each) => ({ ...each, isUndone: true })),
    ]);
  }

  /** Returns whether that was the last conversation. */
  forget(conversation: string): boolean {
    const all = this.#list();
    if (!all.includes(conversation)) return false;
    rmSync(join(this.#folder, conversation));
    return all.length === 1;
  }

  /** The blobs that later merges start from. */
  listBlobs(): string[] {
    const all = this.#list().flatMap((conversation) => this.#readAll(conversation));
    return all.flatMap(({ version, start }) => [version, start].flatMap((each) => blobHash(each) ?? []));
  }

  #readAll(conversation: string): LoggedVersion[] {
    const path = join(this.#folder, conversation);
    return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : [];
  }

  #write(conversation: string, versions: readonly LoggedVersion[]): void {
    replaceFile(join(this.#folder, conversation), JSON.stringify(versions));
  }

  #list(): string[] {
    return readdirSync(this.#folder).filter((name) => /^\w+$/.test(name));
  }
}
