// Downloads a remote file into a Blob, which the browser keeps on disk when it is large.
import type { RemoteFiles, Sink } from '@belay/client';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';

/** Chunks are moved into the Blob after this many bytes, which bounds the page's memory use. */
const HELD_BYTES = 4 * 1024 * 1024;

export interface FetchOptions {
  readonly most?: number;
  readonly signal: AbortSignal;
  progress?(bytes: number): void;
}

export async function fetchFile(
  remoteFiles: RemoteFiles,
  path: string,
  { most, signal, progress }: FetchOptions,
): Promise<Blob> {
  let [hash, size, stored] = [sha256.create(), 0, new Blob()];
  let pieces: Uint8Array<ArrayBuffer>[] = [];
  const sink: Sink = {
    downloadedPrefix: () => ({ size, hash: bytesToHex(hash.clone().digest()) }),
    begin(_, offset): void {
      if (offset === 0) [hash, size, stored, pieces] = [sha256.create(), 0, new Blob(), []];
    },
    write(data): void {
      signal.throwIfAborted();
      hash.update(data);
      size += data.length;
      pieces.push(data.slice());
      if (size - stored.size > HELD_BYTES) stored = new Blob([stored, ...pieces.splice(0)]);
      progress?.(size);
    },
  };
  await remoteFiles.download(path, sink, most);
  return new Blob([stored, ...pieces]);
}
