// Fuzzes what a window sends for a forwarded port. Bad segments are refused, and no socket or buffer outlives the stream.
import assert from 'node:assert/strict';
import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Multiplexer } from '@belay/network/forward';
import { concat, type PortMessage, Refusal, type Stream } from '@belay/wire';
import type { Attempt, Target } from '../target.ts';

const [OPEN, DATA, CREDIT, END, RESET] = [0, 1, 2, 3, 4];

const segment = (kind: number, connection: number, size = 0, ...data: number[]): Uint8Array =>
  Uint8Array.of(kind, 0, 0, 0, connection, 0, 0, 0, size, ...data);

const MESSAGES = [
  concat([segment(OPEN, 1), segment(DATA, 1, 3, 1, 2, 3), segment(OPEN, 2), segment(CREDIT, 1, 200)]),
  concat([segment(DATA, 2, 1, 9), segment(END, 1), segment(OPEN, 3)]),
  concat([segment(RESET, 2), segment(DATA, 3, 2, 4, 5), segment(END, 3)]),
];

export const target: Target = (): Attempt => async (mangler) => {
  const sockets: PassThrough[] = [];
  let buffered = 0;
  async function* read(): AsyncGenerator<PortMessage> {
    for (const valid of MESSAGES) {
      yield { type: 'segments', data: mangler.chance(0.5) ? mangler.bytes(valid) : valid };
      if (mangler.chance(0.5)) await nextTurn();
    }
  }
  async function dial(): Promise<Socket> {
    if (mangler.chance(0.1)) throw new Error('Nothing listens.');
    const echo = new PassThrough();
    sockets.push(echo);
    return Object.assign(echo, { resetAndDestroy: () => echo.destroy() }) as unknown as Socket;
  }
  const stream = {
    read,
    send(): void {},
    markBulk(): void {},
    markTwoWay(): void {},
  } as unknown as Stream<PortMessage>;
  const outcome = await new Multiplexer(stream, { dial, buffered: (change) => (buffered += change) }).run().then(
    () => 'carried',
    (error: unknown) => (error instanceof Refusal ? error.code : Promise.reject(error)),
  );
  await nextTurn();
  assert.ok(sockets.every(({ destroyed }) => destroyed));
  assert.equal(buffered, 0);
  return outcome;
};
