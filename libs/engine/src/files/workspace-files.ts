// Gives another machine access to a conversation's files. Each path is checked before and after it is opened (S6).
import { constants, existsSync, realpathSync, type Stats, statSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { causeOf, codeOf, expandHome } from '@belay/home';
import { type Found, fileRefusals, Refusal, remoteFileRefusals } from '@belay/wire';
import { isInside, realPath, type WorkspaceRoots } from '@belay/workspace';

/** With this flag, macOS refuses a symbolic link anywhere in the path. Node has no constant for it. */
const O_NOFOLLOW_ANY = 0x20000000;
/** Non-blocking, because a file may have been replaced by a FIFO since it was checked. */
const FLAGS =
  constants.O_RDONLY | constants.O_NONBLOCK | (process.platform === 'darwin' ? O_NOFOLLOW_ANY : constants.O_NOFOLLOW);

export interface OpenFile {
  readonly found: Found;
  readonly handle: FileHandle;
  /** On Linux, a path that leads to the open file even if it is renamed or replaced. Elsewhere, the real path. */
  readonly stablePath: string;
}

export class WorkspaceFiles {
  readonly #roots: WorkspaceRoots;
  readonly #machine: string;

  constructor(roots: WorkspaceRoots, machine: string) {
    this.#roots = roots;
    this.#machine = machine;
  }

  get attachmentsFolder(): string {
    return realPath(join(this.#roots.folder, 'attachments'));
  }

  get rootFolders(): string[] {
    const added = this.#roots.added.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
    return [realPath(this.#roots.workspace), this.attachmentsFolder, ...added.map(realPath)];
  }

  contains(path: string): boolean {
    return isInside(path, this.#roots);
  }

  /** Whether this folder may have entries that are excluded from the workspace, such as `~/.ssh` or BELAY_HOME. */
  mayHaveExclusions(folder: string): boolean {
    return [realPath(this.#roots.userHome), dirname(realPath(this.#roots.belayHome))].includes(folder);
  }

  /** A path outside the workspace gets the same error whether or not it exists. */
  find(typed: string): Found {
    const real = realPath(this.#absolute(typed));
    if (!this.contains(real)) throw remoteFileRefusals.outside(typed, this.#machine);
    return this.#describe(typed, real);
  }

  /** Like `find`, but returns undefined instead of throwing. `anywhere` allows a path outside the workspace. */
  tryFind(typed: string, anywhere: boolean): Found | undefined {
    const path = this.#absolute(typed);
    if (!existsSync(path)) return undefined;
    try {
      return anywhere ? this.#describe(typed, realPath(path)) : this.find(typed);
    } catch {
      return undefined;
    }
  }

  /** Opens a path for as long as `use` runs, and turns file system errors into refusals. */
  async withOpen(typed: string, kind: Found['kind'], use: (file: OpenFile) => Promise<void>): Promise<void> {
    const file = await this.open(typed, kind);
    try {
      await use(file);
    } catch (error) {
      throw this.#toRefusal(typed, error);
    } finally {
      await file.handle.close();
    }
  }

  /** The caller must close the handle. */
  async open(typed: string, kind: Found['kind']): Promise<OpenFile> {
    const { path } = this.find(typed);
    const handle = await open(path, FLAGS).catch((error: unknown) => {
      throw this.#toRefusal(typed, error);
    });
    try {
      const stablePath = process.platform === 'linux' ? `/proc/self/fd/${handle.fd}` : path;
      if (realpathSync.native(stablePath) !== path) throw remoteFileRefusals.changed(typed);
      const found = toFileInfo(typed, path, await handle.stat());
      if (found.kind !== kind) throw remoteFileRefusals.notA(kind, typed);
      return { found, handle, stablePath };
    } catch (error) {
      await handle.close();
      // The file existed when it was opened, so it has just been replaced, as editors do when they save.
      throw codeOf(error) === 'ENOENT' ? remoteFileRefusals.changed(typed) : this.#toRefusal(typed, error);
    }
  }

  #toRefusal(typed: string, error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    const exists = ['EACCES', 'EPERM', 'EIO', 'EMFILE', 'ENFILE'].includes(causeOf(error));
    return exists ? fileRefusals.unreadable(typed, causeOf(error)) : remoteFileRefusals.absent(typed, this.#machine);
  }

  #absolute(typed: string): string {
    return resolve(this.#roots.workspace, expandHome(typed, this.#roots.userHome));
  }

  #describe(typed: string, real: string): Found {
    try {
      return toFileInfo(typed, real, statSync(real));
    } catch (error) {
      throw this.#toRefusal(typed, error);
    }
  }
}

function toFileInfo(typed: string, path: string, stats: Stats): Found {
  const modified = Math.floor(stats.mtimeMs);
  if (stats.isDirectory()) return { path, kind: 'folder', size: 0, modified, executable: false };
  if (!stats.isFile()) throw fileRefusals.special(typed);
  return { path, kind: 'file', size: stats.size, modified, executable: (stats.mode & 0o111) !== 0 };
}
