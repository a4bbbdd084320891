// The files that have come with messages: takes each in once, and says where it is.
import { createReadStream, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Attachment, type Device, type FileOnEngine, isCaptured } from '@belay/conversation';
import { diskRefusal, type Home } from '@belay/home';
import { type Clock, fileRefusals } from '@belay/wire';
import type { AttachedFile, AttachedFiles } from '../store/attached-files.ts';
import { Incoming, type Source, type Wanted } from './incoming.ts';
import { land } from './landing.ts';

const COPY_CHUNK_BYTES = 1024 * 1024;

export interface Sender {
  readonly source: Source;
  /** Another window is waiting to send the same file, and would like to know that this one is still there. */
  probe(): void;
}

export class Attachments {
  readonly #files: AttachedFiles;
  readonly #home: Home;
  readonly #clock: Clock;
  readonly #incoming: Incoming;
  readonly #receiving = new Map<string, { readonly sender: Sender; readonly done: Promise<unknown> }>();

  constructor(files: AttachedFiles, home: Home, clock: Clock) {
    this.#files = files;
    this.#home = home;
    this.#clock = clock;
    this.#incoming = new Incoming(join(home.root, 'incoming'));
  }

  /** Resolves with its path. The sender is asked only for bytes that this machine does not have. */
  async receive(conversation: string, wanted: Wanted, sender: Sender): Promise<string> {
    for (let other = this.#receiving.get(wanted.hash); other; other = this.#receiving.get(wanted.hash)) {
      await other.done;
    }
    const work = this.#receive(conversation, wanted, sender.source);
    const done = work.catch(() => {}).finally(() => this.#receiving.delete(wanted.hash));
    this.#receiving.set(wanted.hash, { sender, done });
    return work;
  }

  /** For a sender that is waiting its turn. */
  probeRival(hash: string, sender: Sender): void {
    const current = this.#receiving.get(hash)?.sender;
    if (current !== sender) current?.probe();
  }

  /** Where a message's file is. Only this machine's own windows can name a path that is new to the conversation. */
  resolve(conversation: string, attachment: Attachment, device: Device): FileOnEngine {
    if (isCaptured(attachment)) {
      const found = this.#intact(attachment.hash).find((each) => isSame(each, conversation, attachment));
      if (!found) throw fileRefusals.notArrived(attachment.name);
      return { path: found.path, size: attachment.size };
    }
    const { path } = attachment;
    const stats = device.id === 'local' || this.#files.has(conversation, path) ? statOf(path) : undefined;
    if (!stats?.isFile() && !stats?.isDirectory()) throw fileRefusals.notThere(path);
    this.#files.add({ conversation, path, kind: stats.isFile() ? 'file' : 'folder' });
    return { path, size: stats.isFile() ? stats.size : undefined };
  }

  async #receive(conversation: string, wanted: Wanted, source: Source): Promise<string> {
    const { name, hash } = wanted;
    const copies = this.#intact(hash);
    const same = copies.find((each) => isSame(each, conversation, wanted));
    if (same) return same.path;
    const [here] = copies;
    const fromHere: Source | undefined =
      here && ((start) => createReadStream(here.path, { start, highWaterMark: COPY_CHUNK_BYTES }));
    const folder = join(this.#home.conversation(conversation), 'attachments');
    try {
      const path = land(
        await this.#incoming.receive(wanted, fromHere ?? source),
        folder,
        name,
        hash,
        this.#clock.now(),
      );
      this.#files.add({ conversation, path, kind: 'copy', hash, name, stamp: stampOf(path) });
      return path;
    } catch (error) {
      if (here) this.#files.distrust(here);
      throw diskRefusal(folder, error);
    }
  }

  /** The agent may have changed or removed a file since it landed. */
  #intact(hash: string): AttachedFile[] {
    return this.#files.withHash(hash).filter(({ path, stamp }) => stampOf(path) === stamp);
  }
}

const isSame = (file: AttachedFile, conversation: string, { name }: Wanted): boolean =>
  file.conversation === conversation && file.name === name.toWellFormed();

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function stampOf(path: string): string {
  const stats = statOf(path);
  return stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : 'gone';
}
