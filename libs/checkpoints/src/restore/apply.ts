// Writes a plan's changes to the workspace. Each file is replaced atomically, so it is never left half written.
import * as fs from 'node:fs';
import { chmod, readdir, rename, rmdir, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { causeOf } from '@belay/home';
import {
  asFile,
  blobHash,
  type Change,
  EXECUTABLE,
  isFolder,
  isSame,
  SYMLINK,
  sortByName,
  type Version,
} from '../files/change.ts';
import { type FileName, joinName, listParents, makeParents, statName } from '../files/file-name.ts';
import { createCurrentReader } from '../files/read-current.ts';
import type { Step } from '../record/step.ts';
import { withExecute } from '../snapshot/file-index.ts';
import type { Catalogue } from '../store/catalogue.ts';
import type { Checkpoint } from '../store/checkpoint.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import { mapInBatches } from '../time-slice.ts';

/** A temporary file that a crash leaves behind is deleted by the next restore, or the next write to its folder. */
const TEMP_PREFIX = '.belay-restoring';
/** Most of a write is the wait for the disk, and writes that wait together share it. */
const WRITTEN_AT_ONCE = 16;

const fsync = promisify(fs.fsync);

export const isTemporary = (name: FileName): boolean => /(^|\/)\.belay-restoring-[0-9a-f]{8}$/.test(name);

interface WriteFailure {
  readonly cause: string;
  /** Whether some of the changes were made. */
  readonly hasChanged: boolean;
}

/** Stores the step before it makes the step's changes, so that they can be undone even after a crash. */
export async function applyAsStep(
  catalogue: Catalogue,
  context: WorkspaceContext,
  checkpoint: Checkpoint,
  step: Step,
): Promise<WriteFailure | undefined> {
  const id = catalogue.addStep(checkpoint, step);
  try {
    await applyChanges(context, step.changes);
    return undefined;
  } catch (error) {
    const readCurrent = createCurrentReader(context.workspace);
    const hasChanged = step.changes.some(({ name, from }) => !isSame(readCurrent(name)?.version, from));
    if (!hasChanged) catalogue.removeStep(id);
    return { cause: [causeOf(error), Object(error).path].filter(Boolean).join(' on '), hasChanged };
  }
}

export function applyChanges({ workspace, repo }: WorkspaceContext, changes: readonly Change[]): Promise<void> {
  const outermostFirst = sortByName(changes);
  const innermostFirst = outermostFirst.toReversed();
  const hashes = changes.flatMap(({ to }) => blobHash(to) ?? []);
  // Extract everything from the snapshot repository before touching the workspace.
  return repo.unpack(hashes, async (unpacked) => {
    // The turn may have made a folder read-only.
    for (const { name, from } of outermostFirst) {
      const permissions = isFolder(from) ? from?.permissions : undefined;
      if (permissions !== undefined && ~permissions & 0o700)
        await chmod(joinName(workspace, name), permissions | 0o700);
    }
    for (const { name, from, to } of innermostFirst) {
      if (asFile(from) && !asFile(to)) await unlink(joinName(workspace, name));
      if (isFolder(from) && !isFolder(to)) await removeEmpty(workspace, name);
    }
    for (const { name, to } of outermostFirst) if (to && isFolder(to)) await makeFolder(workspace, name, to);
    const write = async ({ name, to }: Change): Promise<void> => {
      if (to && !isFolder(to)) await replacePath(workspace, name, to, join(unpacked, to.hash));
    };
    await mapInBatches(outermostFirst, write, undefined, WRITTEN_AT_ONCE);
    await removeTemporaries(workspace, changes);
    // Set the folders' permissions last, because they may forbid writing.
    for (const { name, to } of innermostFirst) {
      if (isFolder(to) && to?.permissions !== undefined) await chmod(joinName(workspace, name), to.permissions);
    }
  });
}

async function removeTemporaries(workspace: string, changes: readonly Change[]): Promise<void> {
  const written = new Set(changes.flatMap(({ name, to }) => (asFile(to) ? name : [])));
  for (const folder of new Set([...written].map((name) => name.slice(0, name.lastIndexOf('/') + 1)))) {
    const entries = await readdir(joinName(workspace, folder || '.'), 'latin1').catch(() => []);
    for (const name of entries.map((entry) => folder + entry))
      if (isTemporary(name) && !written.has(name)) await unlink(joinName(workspace, name)).catch(() => {});
  }
}

/** Restricts the folder's permissions before any file is written into it. */
async function makeFolder(workspace: string, name: FileName, { permissions }: Version): Promise<void> {
  makeParents(workspace, `${name}/`);
  if (permissions !== undefined) await chmod(joinName(workspace, name), permissions | 0o700);
}

async function replacePath(workspace: string, name: FileName, version: Version, source: string): Promise<void> {
  const folder = listParents(name).at(-1) ?? '.';
  const tempPath = joinName(workspace, `${folder}/${TEMP_PREFIX}-${crypto.randomUUID().slice(0, 8)}`);
  const old = statName(workspace, name);
  if (old?.isDirectory()) await removeEmpty(workspace, name);
  makeParents(workspace, name);
  try {
    await writeVersion(source, tempPath, version, old?.isFile() ? old : undefined);
    await rename(tempPath, joinName(workspace, name));
  } catch (error) {
    fs.rmSync(tempPath, { force: true });
    throw error;
  }
}

/** If no permissions were recorded, an existing file keeps its own, and a new file gets the umask's default. */
async function writeVersion(
  source: string,
  tempPath: Buffer,
  version: Version,
  old: fs.Stats | undefined,
): Promise<void> {
  if (version.mode === SYMLINK) return fs.symlinkSync(fs.readFileSync(source), tempPath);
  const adjusted = (permissions: number): number =>
    version.mode === EXECUTABLE ? withExecute(permissions) : permissions;
  const mode = version.permissions ?? (old && adjusted(old.mode & 0o666));
  const file = fs.openSync(tempPath, 'wx', mode ?? adjusted(0o666));
  try {
    if (mode !== undefined) fs.fchmodSync(file, mode);
    if (old) keepOwner(file, old);
    fs.writeFileSync(file, fs.readFileSync(source));
    await fsync(file);
  } finally {
    fs.closeSync(file);
  }
}

/** Root needs to, for example in a container with a mounted workspace. */
function keepOwner(file: number, { uid, gid }: fs.Stats): void {
  try {
    fs.fchownSync(file, uid, gid);
  } catch {
    // Only root can give a file away.
  }
}

/** Removes a folder and its subfolders. Fails if any of them contains a file. */
async function removeEmpty(workspace: string, folder: FileName): Promise<void> {
  for (const entry of await readdir(joinName(workspace, folder), 'latin1')) {
    if (statName(workspace, `${folder}/${entry}`)?.isDirectory()) await removeEmpty(workspace, `${folder}/${entry}`);
  }
  await rmdir(joinName(workspace, folder));
}
