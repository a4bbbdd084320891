// Checks the files that another machine offers, and puts the versions that a merge needs in the snapshot repository.
// It writes nothing in the checkout, so a refusal or a lost connection leaves that as it was (M3).
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import type { OfferedFile } from '@belay/wire';
import { MAX_FILE_MIB } from '@belay/workspace';
import { asFile, type Change, isSame, SYMLINK } from '../files/change.ts';
import type { FileName } from '../files/file-name.ts';
import { createCurrentReader } from '../files/read-current.ts';
import { Git, undefinedOnFailure } from '../git/git.ts';
import { hashBlob } from '../git/loose-objects.ts';
import {
  checkIncomingTree,
  findPathProblem,
  GITLINK,
  type IncomingEntry,
  MAX_PATH_BYTES,
  MODES,
  unsafeFile,
} from '../incoming/check-tree.ts';
import { MAX_NEW_MIB, MIB } from '../limits.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import { timeSlice } from '../time-slice.ts';
import { listVersions, type Offer } from './offer.ts';
import { remoteApplyRefusals } from './refusals.ts';

/** Call this before anything else uses the names. */
export function checkOfferedFiles(files: readonly OfferedFile[]): void {
  const names = new Set<string>();
  for (const file of files) {
    const { name } = file;
    const problem = names.has(name) ? 'is listed twice' : findPathProblem(name);
    if (problem) throw unsafeFile(name, problem);
    if (listVersions(file).some(({ mode }) => mode === GITLINK || !MODES.includes(mode)))
      throw unsafeFile(name, 'is neither a file nor a link');
    names.add(name);
  }
}

/** Throws if making these changes would write through a link, or make one that leads outside. */
export async function checkChanges({ workspace, repo }: WorkspaceContext, changes: readonly Change[]): Promise<void> {
  const links = changes.flatMap(({ to }) => (to?.mode === SYMLINK ? to.hash : []));
  const short = [...(await repo.measureBlobs(links))].flatMap(([hash, size]) => (size <= MAX_PATH_BYTES ? hash : []));
  const readAll = async (folder: string): Promise<Map<string, FileName>> =>
    new Map(short.map((hash) => [hash, readFileSync(join(folder, hash), 'latin1')]));
  const targets = short.length > 0 ? await repo.unpack(short, readAll) : undefined;
  const entries = changes.flatMap((change): IncomingEntry | [] => {
    const to = asFile(change.to);
    return to || asFile(change.from) ? { name: change.name, mode: to?.mode, target: to && targets?.get(to.hash) } : [];
  });
  checkIncomingTree(entries, workspace);
}

/** Asks the other machine only for what neither the checkout's files nor its git history have. */
export async function fetchVersions(
  context: WorkspaceContext,
  offer: Offer,
  files: readonly OfferedFile[],
  wasApplied: (file: OfferedFile) => boolean,
): Promise<void> {
  const { repo, workspace, signal } = context;
  const needed = new Set<string>();
  async function* readOwn(): AsyncGenerator<Buffer> {
    const readCurrent = createCurrentReader(workspace);
    for await (const file of timeSlice(files, signal)) {
      const { version, bytes } = readCurrent(file.name) ?? {};
      const isThere = file.to && isSame(file.to, version) && !wasApplied(file);
      for (const { hash } of isThere && file.to ? [file.to] : listVersions(file)) needed.add(hash);
      if (bytes && version && needed.has(version.hash)) yield bytes;
    }
  }
  const dropStored = async (): Promise<string[]> => {
    for (const hash of (await repo.measureBlobs([...needed])).keys()) needed.delete(hash);
    return [...needed];
  };
  await repo.putAll(readOwn());
  await copyFromHistory(context, await dropStored());
  await repo.putAll(download(offer, await dropStored()));
}

async function* download(offer: Offer, hashes: readonly string[]): AsyncGenerator<Buffer> {
  const missing = new Set(hashes);
  let total = 0;
  for await (const blob of offer.read(hashes)) {
    const bytes = inflate(blob);
    total += bytes.length;
    if (total > MAX_NEW_MIB * MIB) throw remoteApplyRefusals.tooLarge(`over ${MAX_NEW_MIB} MiB of files`);
    if (!missing.delete(hashBlob(bytes))) throw remoteApplyRefusals.damaged();
    yield bytes;
  }
  if (missing.size > 0) throw remoteApplyRefusals.damaged();
}

async function copyFromHistory(context: WorkspaceContext, hashes: readonly string[]): Promise<void> {
  const { workspace, settings, signal, repo } = context;
  const git = Git.withUserConfig(workspace, settings).with({ signal });
  const toLines = (list: readonly string[]): Buffer => Buffer.from(list.map((hash) => `${hash}\n`).join(''));
  const listed = (await undefinedOnFailure(git.run(['cat-file', '--batch-check'], toLines(hashes)))) ?? '';
  const rows = listed.matchAll(/^(\w{40}) blob (\d+)$/gm);
  const found = [...rows].flatMap(([, hash = '', size]) => (Number(size) <= MAX_FILE_MIB * MIB ? hash : []));
  if (found.length > 0) await git.run(['pack-objects', '--window=0', '-q', repo.packPrefix()], toLines(found));
}

function inflate(blob: Uint8Array): Buffer {
  try {
    return inflateRawSync(blob, { maxOutputLength: MAX_FILE_MIB * MIB });
  } catch (error) {
    if (!(error instanceof RangeError)) throw remoteApplyRefusals.damaged();
    throw remoteApplyRefusals.tooLarge(`a file of over ${MAX_FILE_MIB} MiB`);
  }
}
