// The engine's side of an apply on another machine: the changes that `belay diff` shows, and their files' contents.
import { readFileSync, renameSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { deflateRaw, deflateRawSync } from 'node:zlib';
import { makeFolder } from '@belay/home';
import type { OfferedFile, OfferOrigin } from '@belay/wire';
import { findCheckoutRoot, TOOL_FOLDERS } from '@belay/workspace';
import { type ChangeSource, findSource } from '../conversation-changes.ts';
import { asFile, isSame, type Version } from '../files/change.ts';
import { encodeName, type FileName, isUnder } from '../files/file-name.ts';
import type { Recorder } from '../record/recorder.ts';
import { isRecorded } from '../restore/preview.ts';
import type { Scope, WorkspaceContext } from '../store/workspace-queue.ts';
import { timeSlice } from '../time-slice.ts';
import { listInnerRepositories } from '../worktree/task-changes.ts';
import { remoteApplyRefusals } from './refusals.ts';
import { identifyRepository } from './related.ts';

const SMALL_BYTES = 64 * 1024;

/** A conversation's changes, on this machine or at the other end of a stream. Call each method once, in order. */
export interface Offer {
  readonly origin: OfferOrigin;
  /** The list also has those of the `applied` files that have been changed back. */
  list(applied: readonly FileName[]): Promise<OfferedFile[]>;
  /** Yields the blobs in order, each compressed with raw deflate. */
  read(hashes: readonly string[]): AsyncIterable<Uint8Array>;
}

export const listVersions = ({ from, to, shared }: OfferedFile): Version[] =>
  [from, to, shared].flatMap((version) => version ?? []);

export async function createOffer(recorder: Recorder, conversation: string, workspace: Scope): Promise<Offer> {
  const source = findSource(recorder, conversation, workspace);
  const { scope, isPartial, isShared } = source;
  const firstFolder = recorder.catalogue.worktrees.get(scope.workspace)?.arrival?.firstFolder;
  const root = findCheckoutRoot(scope.workspace);
  const top = firstFolder ? scope.workspace : root;
  const identity = root && root === top ? await identifyRepository(root, scope.settings()) : undefined;
  if (!top || !(identity || firstFolder)) throw remoteApplyRefusals.noSourceCheckout(scope.workspace);
  const prefix = encodeName(relative(top, scope.workspace).replace(/[^/]$/, '$&/'));
  let offered = new Set<string>();
  return {
    origin: { conversation, isPartial, isShared, firstFolder, commits: [], remotes: [], ...identity },
    async list(applied): Promise<OfferedFile[]> {
      const own = applied.flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
      const listed = await recorder.queue.runIn(scope, undefined, (context) =>
        listFiles(recorder, context, source, own),
      );
      const files = root === top ? listed : listed.map(withholdLocal);
      offered = new Set(files.flatMap(listVersions).map(({ hash }) => hash));
      return files.map((file) => ({ ...file, name: prefix + file.name }));
    },
    async *read(hashes): AsyncGenerator<Uint8Array> {
      // The repository also has ignored files (W3).
      if (!hashes.every((hash) => offered.has(hash))) throw remoteApplyRefusals.damaged();
      if (hashes.length === 0) return;
      // The blobs are moved out first, so that a slow reader does not hold up the conversation's checkpoints.
      const folder = join(makeFolder(scope.folder), `sending-${crypto.randomUUID()}`);
      try {
        await recorder.queue.runIn(scope, undefined, ({ repo }) =>
          repo.unpack(hashes, async (unpacked) => renameSync(unpacked, folder)),
        );
        for await (const hash of timeSlice(hashes)) yield compress(readFileSync(join(folder, hash)));
      } finally {
        rmSync(folder, { recursive: true, force: true });
      }
    },
  };
}

/** Handing a small file to another thread takes longer than compressing it. */
async function compress(bytes: Buffer): Promise<Uint8Array> {
  const options = { level: 3 };
  return bytes.length < SMALL_BYTES ? deflateRawSync(bytes, options) : promisify(deflateRaw)(bytes, options);
}

async function listFiles(
  recorder: Recorder,
  context: WorkspaceContext,
  source: ChangeSource,
  applied: readonly FileName[],
): Promise<OfferedFile[]> {
  const { changes, hidden, merged, shared, ...read } = await source.read(context, applied);
  const now = read.now ?? (await recorder.snapshotNow(context));
  const withheld = new Set([...hidden, ...(now.ignored?.roots ?? []), ...listInnerRepositories(now)]);
  const wasApplied = new Set(applied);
  return changes.flatMap((change): OfferedFile | [] => {
    const { name } = change;
    const [from, to] = [toOffered(change.from), toOffered(change.to)];
    const isChanged = !isSame(from, to);
    if (change.ignored || change.private || isUnder(withheld, name) || !isRecorded(change))
      return isChanged ? { name, isWithheld: true } : [];
    if (!isChanged && !wasApplied.has(name) && !shared?.has(name)) return [];
    return { name, from, to, shared: toOffered(shared?.get(name)), isMerged: merged?.has(name) };
  });
}

/** With no repository, nothing marks `.env` files and tools' folders as ignored. They stay, as they do in a move. */
function withholdLocal(file: OfferedFile): OfferedFile {
  const folders = file.name.split('/');
  const isEnv = /^\.env($|\.(?!example$))/.test(folders.pop() ?? '');
  return isEnv || folders.some((each) => TOOL_FOLDERS.includes(each)) ? { name: file.name, isWithheld: true } : file;
}

/** As in git, a file is executable or not. Its other permissions belong to its machine. */
function toOffered(version: Version | undefined): Version | undefined {
  const file = asFile(version);
  return file && { mode: file.mode, hash: file.hash };
}
