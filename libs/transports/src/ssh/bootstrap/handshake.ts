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

interface BootstrapOptions extends TarballOptions {
  readonly session: SshSession;
  readonly marker: string;
  /** Reports what the bootstrap is waiting for. The remote machine has a timeout, but an upload has none. */
  waitingOn(what: 'remote' | 'upload'): void;
}

export async function runBootstrap(options: BootstrapOptions): Promise<void> {
  const { session, waitingOn } = options;
  for (;;) {
    const [word, rest] = await readMessage(options);
    if (word === 'ready') return;
    if (word === 'here') session.loggedIn();
    else if (word === 'lacks') {
      waitingOn('upload');
      const { prepareTarballs } = await import('./tarballs.ts');
      for await (const tarball of prepareTarballs(rest, options)) await upload(tarball, options);
      session.input.write('\n');
    }
    waitingOn('remote');
  }
}

/**
 * Reads the script's next message, skipping other output. Throws for the three failures: `refused` (the engine did not
 * start), `unsaved` (an upload could not be stored) and `unfit` (the runtime does not work there).
 */
async function readMessage({ session, marker, machine }: BootstrapOptions): Promise<[word: string, rest: string]> {
  for (;;) {
    const line = await readLine(session.output);
    if (line === undefined) throw await session.ended;
    if (!line.startsWith(`${marker} `)) continue;
    const [, word = '', ...words] = line.split(' ');
    const rest = words.join(' ');
    if (word === 'refused') throw parseJson(rest, refusalSchema) ?? refusals.garbled('an unreadable error message');
    if (word !== 'unsaved' && word !== 'unfit') return [word, rest];
    session.output.resume();
    await session.ended;
    const [cause = 'no reason given'] = session.stderr.lines;
    throw word === 'unfit' ? sshRefusals.unfit(machine, cause) : sshRefusals.unsaved(machine, rest, cause);
  }
}

async function upload({ title, folder, program, bytes }: Tarball, options: BootstrapOptions): Promise<void> {
  const { session, machine, showStatus } = options;
  const line = `Copying ${title} to ${machine} (${(bytes.length / 1e6).toFixed(1)} MB)`;
  session.stderr.clear();
  session.input.write(`${folder} ${bytes.length} ${program}\n`);
  // The upload is not awaited. A script that fails stops reading, and its message must still be read here.
  void writeInChunks(bytes, session.input, (fraction) =>
    showStatus(line, bytes.length < MIN_PROGRESS_BYTES ? undefined : fraction),
  );
  await readMessage(options);
}

async function writeInChunks(bytes: Buffer, input: Writable, progress: (fraction: number) => void): Promise<void> {
  for (let at = 0; at < bytes.length && input.writable; at += CHUNK_BYTES) {
    progress(at / bytes.length);
    await new Promise((written) => input.write(bytes.subarray(at, at + CHUNK_BYTES), written));
  }
}
