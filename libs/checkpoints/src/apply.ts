// Writes a plan's changes to the workspace. Each file is replaced atomically, so it is never left half written.
import { createReadStream, type Stats } from 'node:fs';
import { chmod, open, readdir, readFile, rename, rm, rmdir, symlink, unlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { blobOf, type Change, EXECUTABLE, fileOf, inOrder, isFolder, LINK, type Version } from './change.ts';
import { withExecute } from './file-index.ts';
import { foldersOf, makeFoldersFor, type Name, pathOf, statOf } from './names.ts';
import type { Site } from './sites.ts';

/** A temporary file that a crash leaves behind is an ordinary new file, which the next restore deletes. */
const DRAFT = '.belay-restoring';

export function apply({ workspace, shadow }: Site, changes: readonly Change[]): Promise<void> {
  const outermostFirst = inOrder(changes);
  const innermostFirst = outermostFirst.toReversed();
  const hashes = changes.flatMap(({ to }) => blobOf(to) ?? []);
  // Extract everything from the snapshot repository before touching the workspace.
  return shadow.unpack(hashes, async (unpacked) => {
    // The turn may have made a folder read-only.
    for (const { name, from } of outermostFirst) {
      const permissions = isFolder(from) ? from?.permissions : undefined;
      if (permissions !== undefined && ~permissions & 0o700) await chmod(pathOf(workspace, name), permissions | 0o700);
    }
    for (const { name, from, to } of innermostFirst) {
      if (fileOf(from) && !fileOf(to)) await unlink(pathOf(workspace, name));
      if (isFolder(from) && !isFolder(to)) await removeEmpty(workspace, name);
    }
    for (const { name, to } of outermostFirst) {
      if (to && isFolder(to)) await makeFolder(workspace, name, to);
      else if (to) await put(workspace, name, (draft, old) => write(join(unpacked, to.hash), draft, to, old));
    }
    // Set the folders' permissions last, because they may forbid writing.
    for (const { name, to } of innermostFirst) {
      if (isFolder(to) && to?.permissions !== undefined) await chmod(pathOf(workspace, name), to.permissions);
    }
  });
}

/** Restricts the folder's permissions before any file is written into it. */
async function makeFolder(workspace: string, name: Name, { permissions }: Version): Promise<void> {
  makeFoldersFor(workspace, `${name}/`);
  if (permissions !== undefined) await chmod(pathOf(workspace, name), permissions | 0o700);
}

async function put(workspace: string, name: Name, fill: (draft: Buffer, old?: Stats) => Promise<void>): Promise<void> {
  const folder = foldersOf(name).at(-1) ?? '.';
  const draft = pathOf(workspace, `${folder}/${DRAFT}-${crypto.randomUUID().slice(0, 8)}`);
  const old = statOf(workspace, name);
  if (old?.isDirectory()) await removeEmpty(workspace, name);
  makeFoldersFor(workspace, name);
  try {
    await fill(draft, old?.isFile() ? old : undefined);
    await rename(draft, pathOf(workspace, name));
  } finally {
    await rm(draft, { force: true });
  }
}

/** If no permissions were recorded, an existing file keeps its own, and a new file gets the umask's default. */
async function write(source: string, draft: Buffer, version: Version, old: Stats | undefined): Promise<void> {
  if (version.mode === LINK) return symlink(await readFile(source), draft);
  const adjusted = (permissions: number): number =>
    version.mode === EXECUTABLE ? withExecute(permissions) : permissions;
  const mode = version.permissions ?? (old && adjusted(old.mode & 0o666));
  const file = await open(draft, 'wx', mode ?? adjusted(0o666));
  try {
    if (mode !== undefined) await file.chmod(mode);
    // Keep the owner. Only root can, and root needs to, for example in a container with a mounted workspace.
    if (old) await file.chown(old.uid, old.gid).catch(() => {});
    await writeFile(file, createReadStream(source));
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Removes a folder and its subfolders. Fails if any of them contains a file. */
async function removeEmpty(workspace: string, folder: Name): Promise<void> {
  for (const entry of await readdir(pathOf(workspace, folder), 'latin1')) {
    if (statOf(workspace, `${folder}/${entry}`)?.isDirectory()) await removeEmpty(workspace, `${folder}/${entry}`);
  }
  await rmdir(pathOf(workspace, folder));
}
