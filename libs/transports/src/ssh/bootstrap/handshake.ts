// The local side of the bootstrap protocol: uploads what the remote machine lacks, until its bridge is ready.
import type { Writable } from 'node:stream';
import { parseJson } from '@belay/home';
import { refusals, sshRefusals } from '@belay/wire';
import { nextLine } from '../../read-line.ts';
import { refusalSchema } from '../../refusal-json.ts';
import type { Session } from '../session.ts';
import type { Parcel, Supply } from './tarballs.ts';

const PIECE_BYTES = 64 * 1024;
/** ssh buffers the first few megabytes at once, so a percentage would be misleading for a smaller upload. */
const MEASURABLE_BYTES = 8_000_000;

export interface Arrival {
  readonly session: Session;
  readonly marker: string;
  readonly supply: Supply;
  /** Reports what the bootstrap is waiting for. The remote machine has a timeout, but an upload has none. */
  waitingOn(what: 'far side' | 'copy'): void;
}

export async function arrive(arrival: Arrival): Promise<void> {
  const { session, supply, waitingOn } = arrival;
  for (;;) {
    const [word, rest] = await hear(arrival);
    if (word === 'ready') return;
    if (word === 'here') session.admitted();
    else if (word === 'lacks') {
      waitingOn('copy');
      const { parcelsFor } = await import('./tarballs.ts');
      for await (const parcel of parcelsFor(rest, supply)) await deliver(parcel, arrival);
      session.input.write('\n');
    }
    waitingOn('far side');
  }
}

/** Reads the script's next message, skipping other output. Throws if the message reports a failure. */
async function hear({ session, marker, supply }: Arrival): Promise<[word: string, rest: string]> {
  for (;;) {
    const line = await nextLine(session.output);
    if (line === undefined) throw await session.ended;
    if (!line.startsWith(`${marker} `)) continue;
    const [, word = '', ...words] = line.split(' ');
    const rest = words.join(' ');
    if (word === 'refused') throw parseJson(rest, refusalSchema) ?? refusals.garbled('a bad refusal');
    if (word !== 'unsaved' && word !== 'unfit') return [word, rest];
    session.output.resume();
    await session.ended;
    const [cause = 'no reason given'] = session.complaints.lines;
    throw word === 'unfit'
      ? sshRefusals.unfit(supply.machine, cause)
      : sshRefusals.unsaved(supply.machine, rest, cause);
  }
}

async function deliver({ title, folder, program, bytes }: Parcel, arrival: Arrival): Promise<void> {
  const { session, supply } = arrival;
  const line = `Copying ${title} to ${supply.machine} (${(bytes.length / 1e6).toFixed(1)} MB)`;
  session.complaints.clear();
  session.input.write(`${folder} ${bytes.length} ${program}\n`);
  // The upload is not awaited. A script that fails stops reading, and its message must still be read here.
  void pour(bytes, session.input, (share) => supply.tell(line, bytes.length < MEASURABLE_BYTES ? undefined : share));
  await hear(arrival);
}

async function pour(bytes: Buffer, input: Writable, progress: (share: number) => void): Promise<void> {
  for (let at = 0; at < bytes.length && input.writable; at += PIECE_BYTES) {
    progress(at / bytes.length);
    await new Promise((written) => input.write(bytes.subarray(at, at + PIECE_BYTES), written));
  }
}
