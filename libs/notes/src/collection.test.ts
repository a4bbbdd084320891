// How a device collects the notes that an engine holds for it.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Home } from '@belay/home';
import { Connection, requests, systemClock } from '@belay/wire';
import { expect, onTestFinished, test } from 'vitest';
import { collectNotes, offerNotes } from './collection.ts';
import { textOf } from './note.ts';
import { NoteStore } from './store/store.ts';

const LAPTOP = { kind: 'device', address: 'key', name: 'laptop' };
const SERVER = { kind: 'ssh', address: 'server', name: 'server' };

const noteOf = (text) => ({ id: randomUUID(), label: 'a', written: 1, data: Buffer.from(text) });

function freshStore() {
  const home = new Home({ BELAY_HOME: mkdtempSync(join(tmpdir(), 'belay-notes-')) });
  const store = new NoteStore(home);
  onTestFinished(() => {
    store.close();
    rmSync(home.root, { recursive: true });
  });
  return store;
}

/** A device's connection to an engine that offers it notes. */
function connect(server) {
  const wire = { frames: 0, revoked: false, ends: [] };
  const end = (side) => (listener) => {
    wire.ends[side] = listener;
    const send = (frame) => {
      wire.frames++;
      queueMicrotask(() => wire.ends[1 - side].frame(frame));
    };
    return { send, close() {} };
  };
  const offer = (stream) => stream.next(requests).then(() => offerNotes(server, LAPTOP, stream, () => wire.revoked));
  new Connection(end(0), systemClock, { stream: (stream) => offer(stream).catch(() => {}), ended() {} });
  const connection = new Connection(end(1), systemClock, { ended() {} });
  onTestFinished(() => connection.close());
  return { wire, connection };
}

/** Resolves when every listener has been notified of the change. */
function heard(store, change) {
  const { promise, resolve } = Promise.withResolvers();
  const stop = store.watch(resolve);
  change();
  return promise.finally(stop);
}

test('a declined note does not block later ones, and both ends report the reason', async () => {
  const [server, laptop] = [freshStore(), freshStore()];
  const [clash, next] = [noteOf('clash'), noteOf('next')].map((note) => server.outbox.add(note, LAPTOP));
  laptop.inbox.take({ ...clash, data: Buffer.from('earlier') }, { route: SERVER, proof: '' });

  await expect(collectNotes(laptop, SERVER, connect(server).connection)).rejects.toThrow('already stored');
  expect(laptop.inbox.list({ limit: 9 }).map(textOf)).toEqual(['next', 'earlier']);
  expect(server.outbox.get(clash.id).failure).toContain('already stored');
  expect(server.outbox.get(next.id).receipt).toEqual(laptop.find(next.id).receipt);
});

test('T2, S4: a connected device is not offered notes for others, or its own once it is revoked', async () => {
  const server = freshStore();
  const { wire, connection } = connect(server);
  await collectNotes(freshStore(), SERVER, connection);
  const { frames } = wire;

  await heard(server, () => server.outbox.add(noteOf('text'), { ...LAPTOP, address: 'another key' }));
  wire.revoked = true;
  await heard(server, () => server.outbox.add(noteOf('text'), LAPTOP));
  expect(wire.frames).toBe(frames);
});
