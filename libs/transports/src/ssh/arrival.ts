// This end of the talk with the bootstrap, from ssh's start until the bridge is ready for frames.
import type { Writable } from 'node:stream';
import { Refusal, refusals, sshRefusals } from '@belay/wire';
import { nextLine, parseLine } from '../lines.ts';
import { verdictSchema } from '../local/launcher.ts';
import type { Parcel, Supply } from './parcels.ts';
import type { Session } from './session.ts';

const PIECE_BYTES = 64 * 1024;
/** ssh takes the first few megabytes at once, so for a small parcel a percentage would only mislead. */
const MEASURABLE_BYTES = 8_000_000;

export interface Arrival {
  readonly session: Session;
  readonly marker: string;
  readonly supply: Supply;
  /** The next word is the far side's to say, or else it waits on a copy, which takes as long as it takes. */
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
      const { parcelsFor } = await import('./parcels.ts');
      for await (const parcel of parcelsFor(rest, supply)) await deliver(parcel, arrival);
      session.input.write('\n');
    }
    waitingOn('far side');
  }
}

/** The next line that is the bootstrap's own. A line that gives up is thrown. */
async function hear({ session, marker, supply }: Arrival): Promise<[word: string, rest: string]> {
  for (;;) {
    const line = await nextLine(session.output);
    if (line === undefined) throw await session.ended;
    if (!line.startsWith(`${marker} `)) continue;
    const [, word = '', ...words] = line.split(' ');
    const rest = words.join(' ');
    if (word === 'refused') {
      const verdict = parseLine(rest, verdictSchema);
      throw verdict ? new Refusal(verdict.code, verdict.message, verdict.final) : refusals.garbled('a bad refusal');
    }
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
  // A far side that gives up stops reading, so its word must not wait behind the writes.
  void pour(bytes, session.input, (share) => supply.tell(line, bytes.length < MEASURABLE_BYTES ? undefined : share));
  await hear(arrival);
}

async function pour(bytes: Buffer, input: Writable, progress: (share: number) => void): Promise<void> {
  for (let at = 0; at < bytes.length && input.writable; at += PIECE_BYTES) {
    progress(at / bytes.length);
    await new Promise((written) => input.write(bytes.subarray(at, at + PIECE_BYTES), written));
  }
}
