// Checks a pack from another machine, before any of its objects enters a repository or any file is written (M3).
import { createReadStream, existsSync, readdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '@belay/home';
import { messageOf } from '@belay/wire';
import { foldCase } from '@belay/workspace';
import { SYMLINK } from '../files/change.ts';
import { decodeName, encodeName, type FileName, listParents } from '../files/file-name.ts';
import { formatNames } from '../format.ts';
import type { Git } from '../git/git.ts';
import { checkIncomingTree, findPathProblem, unsafeFile } from '../incoming/check-tree.ts';
import { MIB } from '../limits.ts';
import { MAX_CONTENTS_MIB } from './limits.ts';
import { transferRefusals } from './refusals.ts';
import { listTree } from './repository.ts';
import { type PackContents, type PackManifest, packContentsSchema } from './schemas.ts';
import type { ScratchRepo } from './scratch-repo.ts';

/** Harmless flaws that old tools left in the history of many well-known repositories. */
const TOLERATED = [
  ...['zeroPaddedFilemode', 'zeroPaddedDate', 'badTimezone', 'badDate', 'badEmail', 'badName', 'missingEmail'],
  ...['missingNameBeforeEmail', 'missingSpaceBeforeEmail', 'missingSpaceBeforeDate', 'missingTaggerEntry'],
];

export interface Received {
  readonly contents: PackContents;
  /** The size of the files that will be written. */
  readonly bytes: number;
}

interface Packs {
  readonly file: string;
  readonly aheadFile?: string;
  readonly manifest: PackManifest;
}

/** In a partial clone, an object may refer to one that only a remote has. */
export async function receivePack(
  { git, root }: ScratchRepo,
  { file, aheadFile, manifest }: Packs,
  isPartial: boolean,
): Promise<Received> {
  assertSize(aheadFile, manifest.aheadBytes ?? 0);
  assertSize(file, manifest.bytes);
  const { subfolder, repository } = manifest.workspace;
  try {
    const check = isPartial ? '--fsck-objects' : `--strict=${TOLERATED.map((id) => `${id}=ignore`).join()}`;
    for (const pack of aheadFile ? [aheadFile, file] : [file])
      await git.run(['index-pack', '--stdin', '--fix-thin', check], createReadStream(pack));
    if (repository?.head) await git.run(['cat-file', 'commit', repository.head]);
    const contents = await readContents(git, manifest.contents);
    const { staged, files, start, applied, intended, skipped, assumed, absent, ownerOnly } = contents;
    const names = [
      subfolder ? [encodeName(subfolder)] : [],
      start.missing,
      applied.missing,
      intended,
      skipped,
      assumed,
      absent,
      ownerOnly,
    ];
    for (const name of names.flat()) {
      const problem = findPathProblem(name);
      if (problem) throw unsafeFile(name, problem);
    }
    const ignoresCase = existsSync(join(root, 'head'));
    let bytes = 0;
    for (const tree of new Set([staged, files, start.tree, applied.tree]))
      bytes = Math.max(bytes, await checkTree(git, tree, ignoresCase));
    return { contents, bytes };
  } catch (error) {
    if (codeOf(error) !== 'git-failed') throw error;
    throw transferRefusals.damaged(/\((.*)\)/s.exec(messageOf(error))?.[1] ?? messageOf(error));
  }
}

function assertSize(file: string | undefined, bytes: number): void {
  const size = file ? statSync(file, { throwIfNoEntry: false })?.size : 0;
  if (size !== bytes) throw transferRefusals.damaged(`${size ?? 'none'} of ${bytes} bytes`);
}

/** Git sees a pack once it has an index, so that goes last. */
export function admitPack({ root }: ScratchRepo, repository: string, isPromised: boolean): void {
  const [from, to] = [join(root, 'objects', 'pack'), join(repository, 'objects', 'pack')];
  for (const index of readdirSync(from).filter((name) => name.endsWith('.idx'))) {
    const stem = index.slice(0, -'.idx'.length);
    if (isPromised) writeFileSync(join(to, `${stem}.promisor`), '');
    for (const name of [`${stem}.pack`, index]) renameSync(join(from, name), join(to, name));
  }
}

async function readContents(git: Git, blob: string): Promise<PackContents> {
  if (Number(await git.run(['cat-file', '-s', blob])) > MAX_CONTENTS_MIB * MIB)
    throw transferRefusals.damaged(`its list of contents is over ${MAX_CONTENTS_MIB} MiB`);
  const text = await git.run(['cat-file', 'blob', blob]);
  try {
    return packContentsSchema.parse(JSON.parse(text));
  } catch {
    throw transferRefusals.damaged('its list of contents cannot be read');
  }
}

/** Returns the size of its files. */
async function checkTree(git: Git, tree: string, ignoresCase: boolean): Promise<number> {
  const files = await listTree(git, tree);
  // A link may point anywhere, as in any clone: the folder is new, and nothing is written through one.
  checkIncomingTree(files.map(({ name, mode }) => ({ name, mode, target: mode === SYMLINK ? '.' : undefined })));
  if (ignoresCase) checkCase(files.map(({ name }) => name));
  return files.reduce((sum, { size = 0 }) => sum + size, 0);
}

/** Folders that differ only in case become one, which loses nothing. Files would overwrite each other. */
export function checkCase(names: readonly FileName[]): void {
  const fold = (name: FileName): string => foldCase(decodeName(name).normalize());
  const seen = new Map([...new Set(names.flatMap(listParents))].map((folder) => [fold(folder), folder]));
  for (const name of names) {
    const other = seen.get(fold(name));
    if (other !== undefined) throw transferRefusals.sameButForCase(formatNames([other, name]));
    seen.set(fold(name), name);
  }
}
