// Fuzzes a connection's frames. It must not throw, send an oversized frame or leave a reader waiting.
import assert from 'node:assert/strict';
import { setImmediate as settled } from 'node:timers/promises';
import {
  Connection,
  MAX_FRAME_BYTES,
  type Message,
  type Pipe,
  type PipeListener,
  Refusal,
  refusals,
  requests,
  type Stream,
  systemClock,
} from '@belay/wire';
import type { Mangler } from '../mangler.ts';
import type { Target } from '../target.ts';

export const target: Target =
  () =>
  async (mangler): Promise<string> => {
    let pipe!: PipeListener;
    let ending: Refusal | undefined;
    const sent: number[] = [];
    const readers: Promise<void>[] = [];
    const open = (listener: PipeListener): Pipe => {
      pipe = listener;
      return { send: (frame: Uint8Array) => void sent.push(frame.length), close: () => {} };
    };
    const connection = new Connection(open, systemClock, {
      stream: (stream) => void readers.push(echo(stream)),
      ended: (why) => {
        ending = why;
      },
    });
    for (const frame of goodFrames(mangler)) {
      pipe.frame(mangler.chance(0.15) ? mangler.bytes(frame) : frame);
      if (mangler.chance(0.2)) await settled();
    }
    const outcome = ending ? 'ended' : 'open';
    connection.close();
    await Promise.all(readers);
    assert(Math.max(...sent) <= MAX_FRAME_BYTES, 'an oversized frame was sent');
    return outcome;
  };

async function echo(stream: Stream): Promise<void> {
  try {
    for await (const request of stream.read(requests)) stream.send(request);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    stream.end(error);
  }
}

function goodFrames(mangler: Mangler): Uint8Array[] {
  const frames: Uint8Array[] = [];
  const open = (): Pipe => ({ send: (frame: Uint8Array) => void frames.push(frame), close: () => {} });
  const connection = new Connection(open, systemClock, { ended: () => {} });
  const note = { type: 'note', id: crypto.randomUUID(), label: 'a', written: 1, data: new Uint8Array(9_000) };
  const message = (): Message => mangler.oneOf<Message>([note, { type: 'list' }, { type: 'newer' }]);
  const streams = mangler.several(3, () => connection.open(message()));
  mangler.several(10, () =>
    mangler.oneOf([
      () => mangler.oneOf(streams).send(message()),
      () => mangler.oneOf(streams).end(mangler.chance(0.5) ? refusals.lost() : undefined),
      () => connection.ping(),
      // This frame grants stream 1 one byte of flow-control credit.
      () => frames.push(Uint8Array.of(10, 1)),
    ])(),
  );
  return frames;
}
