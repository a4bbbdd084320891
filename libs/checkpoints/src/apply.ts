// Carries a plan out. At every moment each file is whole: either as it was, or as it is to be.
import { createReadStream, type Stats } from 'node:fs';
import { open, readdir, readlink, rename, rm, rmdir, symlink, unlink, writeFile } from 'node:fs/promises';
import { foldersOf, makeFoldersFor, type Name, pathOf, statOf } from './names.ts';
import type { Change } from './shadow.ts';
import type { Site, Snapshot } from './snapshot.ts';

/** One that a crash leaves behind is a new file like any other, which the next restore deletes. */
const DRAFT = '.belay-restoring';
const LINK = '120000';
const EXECUTABLE = '100755';

export function apply({ workspace, shadow }: Site, changes: readonly Change[], goal: Snapshot): Promise<void> {
  const modes = new Map(goal.modes);
  const [deleted, written] = [changes.filter(({ to }) => !to), changes.filter(({ to }) => to)];
  // Everything is read out of the shadow before the workspace is touched.
  return shadow.unpack(written, async (unpacked) => {
    for (const { name } of deleted) await unlink(pathOf(workspace, name));
    const needed = new Set(written.flatMap(({ name }) => foldersOf(name)));
    const left = new Set(deleted.flatMap(({ name }) => foldersOf(name)).filter((folder) => !needed.has(folder)));
    // Innermost first, and only a folder that is now empty goes.
    for (const folder of [...left].sort().reverse()) await rmdir(pathOf(workspace, folder)).catch(() => {});
    for (const { name, to } of written) {
      await put(workspace, name, async (draft, old) => {
        const source = pathOf(unpacked, name);
        if (to?.mode === LINK) await symlink(await readlink(source, 'buffer'), draft);
        else await copy(source, draft, old, modes.get(name), to?.mode === EXECUTABLE);
      });
    }
  });
}

async function put(workspace: string, name: Name, write: (draft: Buffer, old?: Stats) => Promise<void>): Promise<void> {
  const folder = foldersOf(name).at(-1) ?? '.';
  const draft = pathOf(workspace, `${folder}/${DRAFT}-${crypto.randomUUID().slice(0, 8)}`);
  const old = statOf(workspace, name);
  if (old?.isDirectory()) await removeEmpty(workspace, name);
  makeFoldersFor(workspace, name);
  try {
    await write(draft, old?.isFile() ? old : undefined);
    await rename(draft, pathOf(workspace, name));
  } finally {
    await rm(draft, { force: true });
  }
}

/** Unusual permissions were recorded. Otherwise the file keeps those that it has, or gets the umask's. */
async function copy(
  source: Buffer,
  draft: Buffer,
  old: Stats | undefined,
  unusual: number | undefined,
  executable: boolean,
): Promise<void> {
  const kept = old && (old.mode & 0o666) | (executable ? (old.mode & 0o444) >> 2 : 0);
  const mode = unusual ?? kept;
  const file = await open(draft, 'wx', mode ?? (executable ? 0o777 : 0o666));
  try {
    if (mode !== undefined) await file.chmod(mode);
    // Only root can give a file away, and then it must, as in a container with a mounted workspace.
    if (old) await file.chown(old.uid, old.gid).catch(() => {});
    await writeFile(file, createReadStream(source));
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Fails if there is any file in it. */
async function removeEmpty(workspace: string, folder: Name): Promise<void> {
  for (const entry of await readdir(pathOf(workspace, folder), 'latin1')) {
    if (statOf(workspace, `${folder}/${entry}`)?.isDirectory()) await removeEmpty(workspace, `${folder}/${entry}`);
  }
  await rmdir(pathOf(workspace, folder));
}
