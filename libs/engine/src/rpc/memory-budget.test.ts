// What a paired device can make the engine hold, in counted bytes, however it spreads its requests.
import { once } from 'node:events';
import { createConnection, createServer } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { Draft } from '@belay/conversation';
import { Multiplexer } from '@belay/network/forward';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DEVICE_BYTES } from './memory-budget.ts';
import { CONVERSATION, startEngine, waitFor } from './test-engine.ts';
import { collect, greet, openWindow } from './test-window.ts';

const MIB = 1024 * 1024;
const LIMIT = { code: 'memory-limit', message: expect.stringContaining('128 MiB') };

function start() {
  const started = startEngine();
  const budget = started.engine.memoryOf({ via: 'relay', device: { id: 'relay', name: 'relay' } });
  const dial = (device?) => greet(started.connect('relay', device));
  /** Leaves the device this much of its budget, so that a test need not move all of it. */
  const leave = (bytes) => {
    const taken = DEVICE_BYTES - budget.used - bytes;
    budget.add(taken);
    return () => budget.add(-taken);
  };
  return { ...started, budget, dial, leave };
}

describe("E6: a device's memory", () => {
  test('unread replies count over all its connections, leave other devices alone, and are freed', async () => {
    const { store, budget, dial } = start();
    const hash = store.conversation(store.getByPrefix(CONVERSATION)).addBlob(new Uint8Array(4 * MIB));
    const read = { type: 'blob', conversation: CONVERSATION, hash };
    const connections = await Promise.all([dial(), dial(), dial(), dial()]);
    const streams = connections.flatMap((each) => Array.from({ length: 10 }, () => each.open(read)));
    await setImmediate();
    expect(budget.used).toBeGreaterThan(DEVICE_BYTES - 21 * MIB);
    expect(budget.used).toBeLessThanOrEqual(DEVICE_BYTES);
    await expect(streams.at(-1).waitForEnd()).rejects.toMatchObject(LIMIT);
    await (await dial('other')).open(read).waitForEnd();
    for (const each of connections) each.close();
    await expect.poll(() => budget.used).toBe(0);
  });

  test('messages that arrive in pieces count, and past the limit the connection is closed', async () => {
    const { budget, dial, leave } = start();
    const connection = await dial();
    const streams = Array.from({ length: 5 }, () => connection.open({ type: 'watch' }));
    await setImmediate();
    const release = leave(8 * MIB);
    for (const stream of streams) stream.send({ type: 'unknown', data: new Uint8Array(2 * MIB) });
    await expect(streams[0].waitForEnd()).rejects.toMatchObject(LIMIT);
    release();
    await expect.poll(() => budget.used).toBe(0);
  });

  test('acknowledgements that it never reads close the connection', async () => {
    const { dial, leave } = start();
    const connection = await dial();
    const [window, watch] = [await openWindow(connection), connection.open({ type: 'watch' })];
    await setImmediate();
    leave(MIB);
    window.write(Array.from({ length: 10_000 }, () => ({ id: 'bad' })));
    await expect(watch.waitForEnd()).rejects.toMatchObject(LIMIT);
  });

  test('stored comments are read only as fast as it takes them', async () => {
    const { store, budget, dial } = start();
    for (let index = 0; index < 200; index++)
      store.comments.merge(CONVERSATION, comment(`c${index}`, 'x'.repeat(20_000)));
    const stream = (await dial()).open({ type: 'comments', conversation: CONVERSATION });
    await setImmediate();
    expect(budget.used).toBeLessThan(64 * 1024);
    const comments = collect(stream, 'comment');
    await expect.poll(() => comments.length).toBe(200);
  });

  test('forwarded data counts while the server does not read it', async () => {
    const { budget, dial, leave } = start();
    const sockets = [];
    const server = createServer({ pauseOnConnect: true }, (socket) => sockets.push(socket.on('error', () => {})));
    const connection = await dial();
    const entrance = createServer({ allowHalfOpen: true }, (socket) => multiplexer.open(socket));
    await Promise.all([server, entrance].map((each) => once(each.listen(0, '127.0.0.1'), 'listening')));
    onTestFinished(() => {
      for (const socket of sockets) socket.destroy();
      for (const each of [server, entrance]) each.close();
    });
    const multiplexer = new Multiplexer(connection.open({ type: 'forward', port: server.address().port }), {});
    const ended = multiplexer.run();
    const client = createConnection(entrance.address().port, '127.0.0.1').on('error', () => {});
    await once(server, 'connection');
    const release = leave(100 * 1024);
    sockets.push(client.end(new Uint8Array(32 * MIB)));
    await expect(ended).rejects.toMatchObject(LIMIT);
    release();
    await expect.poll(() => budget.used).toBe(0);
  });

  test('a request counts until its handler has returned, even if its stream is abandoned', async () => {
    const { dial, budget } = start();
    const connection = await dial();
    const search = { type: 'search-all', query: 'rope' };
    for (let count = 0; count < 13; count++) connection.open(search).end();
    const last = connection.open(search);
    await expect(last.waitForEnd()).rejects.toMatchObject(LIMIT);
    await expect.poll(() => budget.used).toBe(0);
    await waitFor(connection.open(search), 'searched');
  });

  test('credit for data that has not left the engine closes the connection', async () => {
    const { share, uplink } = start();
    const connection = await greet((await share(CONVERSATION)).dialAsDevice());
    uplink.backlog = 64 * MIB + 1;
    await expect(connection.open({ type: 'list' }).waitForEnd()).rejects.toThrow('limit of 64 MiB');
  });
});

describe('E6: what a device leaves in the engine', () => {
  test('conversations in use are limited, and idle ones are unloaded', async () => {
    const { engine, dial } = start();
    const connections = await Promise.all(Array.from({ length: 8 }, () => dial()));
    for (let count = 0; count < 256; count++) await openWindow(connections[count % 8], `c${count}x`);
    await expect(openWindow(connections[0], 'onemore')).rejects.toThrow('limit of 256 conversations');
    await openWindow(connections[0], 'c0x');
    for (const each of connections) each.close();
    await openWindow(await dial(), 'onemore');
    await expect.poll(() => engine.conversations.all().length).toBeLessThanOrEqual(65);
  });

  test('a draft is refused past its limit, and any number of drafts still merge', async () => {
    const { dial, store } = start();
    const window = await openWindow(await dial());
    const echoes = collect(window.stream, 'draft');
    const drafts = Array.from({ length: 40 }, (_, index) => new Draft(`d${index}`));
    for (const text of ['one', 'one two']) for (const draft of drafts) window.type(draft, text);
    await expect.poll(() => echoes.length).toBe(80);
    const stored = new Draft('d0');
    stored.merge(store.conversation(store.getByPrefix(CONVERSATION)).draft('d0').data);
    expect(stored.text).toBe('one two');
    const other = await openWindow(await dial());
    other.type(new Draft('large'), 'x'.repeat(4 * MIB + 1));
    await expect(other.stream.waitForEnd()).rejects.toThrow('over 4 Mi characters');
  });

  test('a window that reads no drafts is dropped, with none of them buffered for it', async () => {
    const { dial, budget } = start();
    const stalled = await openWindow(await dial());
    const typist = await openWindow(await dial('other'));
    collect(typist.stream, 'draft');
    const type = (from, to) => {
      for (let index = from; index < to; index++) typist.type(new Draft(`d${index}`), 'x'.repeat(2_000));
      return setImmediate();
    };
    await type(0, 900);
    expect(budget.used).toBeLessThan(64 * 1024);
    await type(900, 1_100);
    await expect(stalled.stream.waitForEnd()).rejects.toThrow('more than 1,000 drafts');
  });

  test('holds name a limited number of messages', async () => {
    const window = await openWindow(await start().dial());
    const hold = (id) => ({ kind: 'hold', id, messages: Array.from({ length: 1_000 }, (_, index) => `${id}${index}`) });
    for (const id of ['a', 'b']) expect(await window.request(hold(id))).toMatchObject({ outcome: 'done' });
    expect(await window.request(hold('c'))).toMatchObject({
      outcome: 'refused',
      sentence: expect.stringContaining('2,000 versions'),
    });
  });
});

function comment(id, text) {
  return { id, revision: 0, at: 0, path: 'a.ts', side: 'new', line: 1, quote: '', text };
}
