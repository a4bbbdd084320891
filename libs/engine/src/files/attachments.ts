// Receives attached files, storing each only once, and finds the path of a message's attachments on this machine.
import { createReadStream, readdirSync, rmSync, type Stats, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Attachment, type FileOnEngine, isCaptured, originalName } from '@belay/conversation';
import { diskRefusal, type Home, makeFolder } from '@belay/home';
import { type Clock, fileRefusals, Refusal } from '@belay/wire';
import type { AttachedFile, AttachedFiles } from '../store/attached-files.ts';
import { PartialUploads, type ReadBytes, type UploadInfo } from './partial-uploads.ts';
import { isFolderStamp, readStamp } from './read-stamp.ts';
import { saveAttachment } from './save-attachment.ts';
import { unpackFolder } from './unpack-folder.ts';

const COPY_CHUNK_BYTES = 1024 * 1024;

export interface Uploader {
  readonly read: ReadBytes;
  /** Checks that the uploader is still connected, because another window is waiting to upload the same file. */
  probe(): void;
}

export class Attachments {
  readonly #files: AttachedFiles;
  readonly #home: Home;
  readonly #clock: Clock;
  readonly #partialUploads: PartialUploads;
  readonly #receiving = new Map<string, { readonly uploader: Uploader; readonly done: Promise<unknown> }>();

  constructor(files: AttachedFiles, home: Home, clock: Clock) {
    this.#files = files;
    this.#home = home;
    this.#clock = clock;
    this.#partialUploads = new PartialUploads(join(home.root, 'incoming'));
  }

  /** Resolves with the file's path. The uploader is asked only for bytes that this machine does not have. */
  async receive(conversation: string, upload: UploadInfo, uploader: Uploader): Promise<string> {
    for (let other = this.#receiving.get(upload.hash); other; other = this.#receiving.get(upload.hash)) {
      await other.done;
    }
    const work = this.#receive(conversation, upload, uploader.read);
    const done = work.catch(() => {}).finally(() => this.#receiving.delete(upload.hash));
    this.#receiving.set(upload.hash, { uploader, done });
    return work;
  }

  /** Called for an uploader that is waiting, so that a dead upload of the same file does not block it. */
  probeCurrentUploader(hash: string, uploader: Uploader): void {
    const current = this.#receiving.get(hash)?.uploader;
    if (current !== uploader) current?.probe();
  }

  /** Throws if the file is not here. Only a peer that `mayNameAnyPath` can add a new path to the conversation. */
  resolve(conversation: string, attachment: Attachment, mayNameAnyPath: boolean): FileOnEngine {
    if (isCaptured(attachment)) {
      const found = this.#findIntactCopies(attachment.hash).find((each) => isSame(each, conversation, attachment));
      if (!found) throw fileRefusals.notArrived(attachment.name);
      return { path: found.path, size: attachment.folder ? undefined : attachment.size };
    }
    const { path } = attachment;
    const stats = mayNameAnyPath || this.#files.has(conversation, path) ? tryStat(path) : undefined;
    if (!stats?.isFile() && !stats?.isDirectory()) throw fileRefusals.notThere(path);
    this.#files.add({ conversation, path, kind: stats.isFile() ? 'file' : 'folder' });
    return { path, size: stats.isFile() ? stats.size : undefined };
  }

  async #receive(conversation: string, upload: UploadInfo, read: ReadBytes): Promise<string> {
    const { name, hash } = upload;
    const copies = this.#findIntactCopies(hash);
    const same = copies.find((each) => isSame(each, conversation, upload));
    if (same) return same.path;
    const localCopy = copies.find(({ stamp }) => !isFolderStamp(stamp));
    const readLocalCopy: ReadBytes | undefined =
      localCopy && ((start) => createReadStream(localCopy.path, { start, highWaterMark: COPY_CHUNK_BYTES }));
    const folder = join(this.#home.conversation(conversation), 'attachments');
    try {
      const received = await this.#partialUploads.receive(upload, readLocalCopy ?? read);
      const save = (source: string): string =>
        saveAttachment(source, folder, originalName(upload), hash, this.#clock.now());
      const path = upload.folder ? await this.#unpack(received, upload, save) : save(received);
      this.#files.add({ conversation, path, kind: 'copy', hash, name, stamp: readStamp(path) });
      return path;
    } catch (error) {
      if (localCopy) this.#files.clearHash(localCopy);
      throw diskRefusal(folder, error);
    }
  }

  /** Unpacks where the agent cannot see or interfere, so that `save` makes the folder appear whole or not at all. */
  async #unpack(archive: string, upload: UploadInfo, save: (source: string) => string): Promise<string> {
    const staging = makeFolder(join(this.#home.root, 'unpacking'));
    const leftByCrash = readdirSync(staging).filter((hash) => hash === upload.hash || !this.#receiving.has(hash));
    for (const hash of leftByCrash) rmSync(join(staging, hash), { recursive: true });
    const unpacked = join(staging, upload.hash);
    try {
      await unpackFolder(archive, unpacked, originalName(upload));
      const path = save(unpacked);
      rmSync(archive);
      return path;
    } catch (error) {
      // After a disk error the archive stays, so that the next attempt need not upload it again.
      if (error instanceof Refusal) rmSync(archive);
      await rm(unpacked, { recursive: true, force: true });
      throw error;
    }
  }

  /** Lists the stored copies with this hash, except those that the agent has changed or removed since. */
  #findIntactCopies(hash: string): AttachedFile[] {
    return this.#files.withHash(hash).filter(({ path, stamp }) => readStamp(path) === stamp);
  }
}

const isSame = (file: AttachedFile, conversation: string, { name, folder = false }: UploadInfo): boolean =>
  file.conversation === conversation && file.name === name.toWellFormed() && isFolderStamp(file.stamp) === folder;

function tryStat(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
