// The way in to a conversation's files for another machine: each path is judged (S6), and so is what was opened.
import { constants, existsSync, realpathSync, type Stats, statSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { causeOf, codeOf } from '@belay/home';
import { type Found, farRefusals, fileRefusals, Refusal } from '@belay/wire';
import { isInside, realPath, type WorkspaceRoots } from '@belay/workspace';

/** macOS refuses a link anywhere in the path with this flag, which Node does not name. */
const O_NOFOLLOW_ANY = 0x20000000;
/** Without blocking, since a file may have become a FIFO since it was judged. */
const FLAGS =
  constants.O_RDONLY | constants.O_NONBLOCK | (process.platform === 'darwin' ? O_NOFOLLOW_ANY : constants.O_NOFOLLOW);

export interface Opened {
  readonly found: Found;
  readonly handle: FileHandle;
  /** On Linux this leads to what was opened, whatever is renamed or linked meanwhile. Elsewhere it is the real path. */
  readonly anchor: string;
}

export class Edge {
  readonly #place: WorkspaceRoots;
  readonly #machine: string;

  constructor(place: WorkspaceRoots, machine: string) {
    this.#place = place;
    this.#machine = machine;
  }

  get attachments(): string {
    return realPath(join(this.#place.folder, 'attachments'));
  }

  get places(): string[] {
    const added = this.#place.added.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
    return [realPath(this.#place.workspace), this.attachments, ...added.map(realPath)];
  }

  has(path: string): boolean {
    return isInside(path, this.#place);
  }

  /** Whether some of the entries of this real folder may be no part of the workspace. */
  borders(folder: string): boolean {
    return [realPath(this.#place.userHome), dirname(realPath(this.#place.belayHome))].includes(folder);
  }

  /** What lies outside gets one sentence, whether it exists or not. */
  find(written: string): Found {
    const real = realPath(this.#absolute(written));
    if (!this.has(real)) throw farRefusals.outside(written, this.#machine);
    return this.#describe(written, real);
  }

  /** For words that may be paths, and mostly are not. Nothing crosses to a local window, so it may look `anywhere`. */
  confirm(written: string, anywhere: boolean): Found | undefined {
    const path = this.#absolute(written);
    if (!existsSync(path)) return undefined;
    try {
      return anywhere ? this.#describe(written, realPath(path)) : this.find(written);
    } catch {
      return undefined;
    }
  }

  /** The caller closes the handle. */
  async open(written: string, kind: Found['kind']): Promise<Opened> {
    const { path } = this.find(written);
    const handle = await open(path, FLAGS).catch((error: unknown) => {
      throw this.refusal(written, error);
    });
    try {
      const anchor = process.platform === 'linux' ? `/proc/self/fd/${handle.fd}` : path;
      if (realpathSync.native(anchor) !== path) throw farRefusals.changed(written);
      const found = foundOf(written, path, await handle.stat());
      if (found.kind !== kind) throw farRefusals.notA(kind, written);
      return { found, handle, anchor };
    } catch (error) {
      await handle.close();
      // It was there to be opened, so it has just been replaced, as editors do to save.
      throw codeOf(error) === 'ENOENT' ? farRefusals.changed(written) : this.refusal(written, error);
    }
  }

  refusal(written: string, error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    const there = ['EACCES', 'EPERM', 'EIO', 'EMFILE', 'ENFILE'].includes(causeOf(error));
    return there ? fileRefusals.unreadable(written, causeOf(error)) : farRefusals.absent(written, this.#machine);
  }

  #absolute(written: string): string {
    const { userHome, workspace } = this.#place;
    return /^~(\/|$)/.test(written) ? resolve(userHome, written.slice(2)) : resolve(workspace, written);
  }

  #describe(written: string, real: string): Found {
    try {
      return foundOf(written, real, statSync(real));
    } catch (error) {
      throw this.refusal(written, error);
    }
  }
}

function foundOf(written: string, path: string, stats: Stats): Found {
  const modified = Math.floor(stats.mtimeMs);
  if (stats.isDirectory()) return { path, kind: 'folder', size: 0, modified, executable: false };
  if (!stats.isFile()) throw fileRefusals.special(written);
  return { path, kind: 'file', size: stats.size, modified, executable: (stats.mode & 0o111) !== 0 };
}
