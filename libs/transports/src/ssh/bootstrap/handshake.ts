// The local side of the bootstrap protocol: uploads what the remote machine lacks, until its bridge is ready.
import type { Writable } from 'node:stream';
import { parseJson } from '@belay/home';
import { refusals, sshRefusals } from '@belay/wire';
import { readLine } from '../../read-line.ts';
import { refusalSchema } from '../../refusal-json.ts';
import type { SshSession } from '../session.ts';
import type { Tarball, TarballOptions } from './tarballs.ts';

const CHUNK_BYTES = 64 * 1024;
/** ssh buffers the first few megabytes at once, so a percentage would be misleading for a smaller upload. */
const MIN_PROGRESS_BYTES = 8_000_000;

export interface Handshake {
  readonly session: SshSession;
  readonly marker: string;
  readonly tarballOptions: TarballOptions;
  /** Reports what the bootstrap is waiting for. The remote machine has a timeout, but an upload has none. */
  waitingOn(what: 'remote' | 'upload'): void;
}

export async function runBootstrap(handshake: Handshake): Promise<void> {
  const { session, tarballOptions, waitingOn } = handshake;
  for (;;) {
    const [word, rest] = await readMessage(handshake);
    if (word === 'ready') return;
    if (word === 'here') session.loggedIn();
    else if (word === 'lacks') {
      waitingOn('upload');
      const { prepareTarballs } = await import('./tarballs.ts');
      for await (const tarball of prepareTarballs(rest, tarballOptions)) await upload(tarball, handshake);
      session.input.write('\n');
    }
    waitingOn('remote');
  }
}

/** Reads the script's next message, skipping other output. Throws if the message reports a failure. */
async function readMessage({ session, marker, tarballOptions }: Handshake): Promise<[word: string, rest: string]> {
  for (;;) {
    const line = await readLine(session.output);
    if (line === undefined) throw await session.ended;
    if (!line.startsWith(`${marker} `)) continue;
    const [, word = '', ...words] = line.split(' ');
    const rest = words.join(' ');
    if (word === 'refused') throw parseJson(rest, refusalSchema) ?? refusals.garbled('a bad refusal');
    if (word !== 'unsaved' && word !== 'unfit') return [word, rest];
    session.output.resume();
    await session.ended;
    const [cause = 'no reason given'] = session.stderr.lines;
    throw word === 'unfit'
      ? sshRefusals.unfit(tarballOptions.machine, cause)
      : sshRefusals.unsaved(tarballOptions.machine, rest, cause);
  }
}

async function upload({ title, folder, program, bytes }: Tarball, handshake: Handshake): Promise<void> {
  const { session, tarballOptions } = handshake;
  const line = `Copying ${title} to ${tarballOptions.machine} (${(bytes.length / 1e6).toFixed(1)} MB)`;
  session.stderr.clear();
  session.input.write(`${folder} ${bytes.length} ${program}\n`);
  // The upload is not awaited. A script that fails stops reading, and its message must still be read here.
  void writeInChunks(bytes, session.input, (fraction) =>
    tarballOptions.showStatus(line, bytes.length < MIN_PROGRESS_BYTES ? undefined : fraction),
  );
  await readMessage(handshake);
}

async function writeInChunks(bytes: Buffer, input: Writable, progress: (fraction: number) => void): Promise<void> {
  for (let at = 0; at < bytes.length && input.writable; at += CHUNK_BYTES) {
    progress(at / bytes.length);
    await new Promise((written) => input.write(bytes.subarray(at, at + CHUNK_BYTES), written));
  }
}
