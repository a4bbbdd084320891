// Malformed input on one connection does not affect the other windows.
import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Home } from '@belay/home';
import { localTransport } from '@belay/transports/local';
import { Connection, engineMessages, PROTOCOL, type Request, systemClock, type WindowMessage } from '@belay/wire';
import { expect } from 'vitest';
import * as Y from 'yjs';
import type { Machine } from '../../machine.ts';
import { open, STORY, talk, test } from '../testbed.ts';

const noise = (length: number, seed: number) =>
  Buffer.from({ length } as Buffer).map((_, at) => (at + seed) ** 3 % 251);

function update(change: (doc: Y.Doc) => void): Uint8Array {
  const doc = new Y.Doc();
  change(doc);
  return Y.encodeStateAsUpdate(doc);
}

/** Joins the latest conversation as a window would, sends one message, and resolves when the engine has read it. */
async function say(machine: Machine, message: (generation: string) => WindowMessage): Promise<void> {
  const { dial } = localTransport(new Home({ BELAY_HOME: machine.belayHome }));
  const connection = new Connection(dial, systemClock, { ended: () => {} });
  const build = { version: '0.0.0', time: 0 };
  const open = { mode: 'latest', conversation: 'none', dir: machine.workspace } as const;
  const stream = connection.open<Request | WindowMessage>({
    type: 'hello',
    protocol: PROTOCOL,
    oldest: 1,
    build,
    open,
  });
  try {
    for await (const news of stream.read(engineMessages)) {
      if (news.type !== 'generation') continue;
      stream.send({ type: 'join', window: 'broken', first: false });
      stream.send(message(news.generation));
      // A second join is refused, which ends the stream if the message has not.
      stream.send({ type: 'join', window: 'broken', first: false });
    }
  } catch (error) {
    expect(error).toMatchObject({ code: 'garbled' });
  }
  connection.close();
}

test.concurrent("garbage on the engine's socket harms no window", async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const window = await open(machine);
  const pid = await machine.enginePid();
  await window.send('a story');
  const framed = (frame: Uint8Array) => Buffer.concat([Buffer.of(frame.length >> 8, frame.length), frame]);
  const frames = Array.from({ length: 64 }, (_, header) =>
    framed(Buffer.concat([Buffer.of(header), noise(99, header)])),
  );
  for (const bytes of ['GET / HTTP/1.1\r\n\r\n', Buffer.alloc(100_000), noise(1_000_000, 1), Buffer.of(9), ...frames]) {
    const socket = connect(join(machine.belayHome, 'engine.sock'));
    await once(socket.end(bytes).resume(), 'close').catch(() => {});
  }
  testbed.gate.open();
  await window.shows(STORY.whole);
  expect(await machine.enginePid()).toBe(pid);
});

test.concurrent("C4: one window's bad controls and drafts leave another's draft and keyboard intact", async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  const window = await open(machine);
  await talk(window, 'hello');
  window.type('half a thought');
  await window.shows('› half a thought');
  const request = update((doc) => doc.getArray('requests').push([{ id: 'a', kind: 'message', text: 'cut short' }]));
  for (const data of [
    noise(200, 2),
    request.subarray(0, -4),
    update((doc) => doc.getArray('requests').push([7, null, { id: 'b', kind: 'message', text: 7 }])),
    update((doc) => doc.getMap('seats').set('another', { claim: 99, draft: 'x' })),
    update((doc) => doc.getMap('present').set('ghost', 7)),
    update((doc) => doc.getText('text').insertEmbed(0, { not: 'text' })),
  ]) {
    await say(machine, (generation) => ({ type: 'controls', generation, data }));
    await say(machine, () => ({ type: 'draft', id: 'broken', data }));
  }
  window.type(', finished');
  await window.shows('› half a thought, finished');
  window.type('\r');
  await expect.poll(() => testbed.prompts()).toEqual(['hello', 'half a thought, finished']);
});
