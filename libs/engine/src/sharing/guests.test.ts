// What a guest is sent, what it can fetch, and when it is cut off. The table of requests has a test of its own.
import { hashOf, LivePage, toBytes, toText } from '@belay/conversation';
import { engineMessages } from '@belay/wire';
import { expect, onTestFinished, test, vi } from 'vitest';
import { commitDeparture } from '../move/departure.ts';
import { CONVERSATION as conversation, HELLO, startEngine, waitFor } from '../rpc/test-engine.ts';

const device = { id: 'laptop', name: 'laptop' };
const ending = (stream) => stream.waitForEnd().catch(({ message }) => message);

async function startGuest() {
  const started = startEngine();
  const loaded = started.engine.conversations.get(started.store.find(conversation));
  return { ...started, ...(await started.share(conversation)), loaded };
}

test('a guest is sent the entries as they grow, and nothing of the machine or the rest of the status', async () => {
  const { greet, loaded, store } = await startGuest();
  const { transcript } = loaded;
  transcript.set({
    title: 'A title',
    noSandbox: 'hidden',
    jobs: [{ id: 1, command: 'hidden', at: 0, ending: 'ended' }],
  });
  const { stream } = greet();
  let [received, page] = ['', undefined];
  void (async () => {
    for await (const { data = new Uint8Array(), ...message } of stream.read(engineMessages)) {
      received += JSON.stringify(message) + toText(data);
      if (message.type === 'page') page = LivePage.load([data]);
      if (message.type === 'live') page.receive(data);
    }
  })().catch(() => {});
  const shown = () => page?.read().entries.map(({ text }) => text);

  transcript.stream({ kind: 'reply', text: 'One' });
  await expect.poll(shown).toEqual(['One']);
  transcript.set({ queue: [{ id: 'm', device, body: { text: 'hidden' } }], held: true });
  transcript.stream({ kind: 'reply', text: ', two' });
  await expect.poll(shown).toEqual(['One, two']);
  expect(page.status).toEqual({ title: 'A title', calls: [], questions: [], queue: [], held: false });
  for (const secret of ['hidden', store.id, loaded.store.workspace, '1.0.0', 'generation'])
    expect(received).not.toContain(secret);
  expect([loaded.idle, loaded.windows.presence.size]).toEqual([true, 0]);
});

test('a guest of a rewind reads what its transcript refers to, and nothing from after that point', async () => {
  const { engine, store, connect, share } = startEngine();
  const parent = engine.conversations.get(store.find(conversation));
  const { transcript } = parent;
  const say = (word) => {
    const text = word.repeat(2_000);
    const entry = transcript.append({ kind: 'message', message: word, device, body: transcript.clip(text) });
    parent.store.addHistory({ kind: 'prompt', text });
    transcript.stream({ kind: 'reply', text: word.repeat(20_000) });
    return entry;
  };
  const [, , later] = ['early', 'again', 'later', 'final'].map(say);
  transcript.clip('withdrawn'.repeat(2_000));
  const owner = connect('local');
  await waitFor(owner.open({ type: 'hello', ...HELLO }), 'welcome');
  const rewound = await waitFor(owner.open({ type: 'rewind', conversation, entry: later.id, files: false }), 'rewound');

  const { connection, stream } = (await share(rewound.conversation)).greet();
  await waitFor(stream, 'page');
  const ask = (request) => ending(connection.open({ ...request, conversation: rewound.conversation }));
  const canRead = async (bytes) => (await ask({ type: 'blob', hash: hashOf(bytes) })) === undefined;
  const texts = ['early', 'again', 'later', 'final', 'withdrawn'].map((word) => toBytes(word.repeat(2_000)));
  expect(await Promise.all(texts.map(canRead))).toEqual([true, true, false, false, false]);
  const pages = [0, 1, 2, 3];
  expect(await Promise.all(pages.map((page) => canRead(parent.store.page(page))))).toEqual([true, true, false, false]);
  const refusals = await Promise.all(pages.map((page) => ask({ type: 'page-hash', page })));
  expect(refusals.map(Boolean)).toEqual([false, false, true, true]);
});

test('an open guest is cut off when its share expires, and told so again when it returns', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  onTestFinished(() => vi.useRealTimers());
  const { greet } = await startGuest();
  const { stream } = greet();
  await waitFor(stream, 'page');
  vi.advanceTimersByTime(59_000);
  await waitFor(greet().stream, 'page');
  vi.advanceTimersByTime(1_000);
  expect([await ending(stream), await ending(greet().stream)]).toEqual(
    Array(2).fill('This share has expired: ask for a new link to watch again.'),
  );
});

test('removing the conversation ends its share', async () => {
  const { greet, owner } = await startGuest();
  const { stream } = greet();
  await waitFor(stream, 'page');
  await owner.open({ type: 'remove', conversation, force: false }).waitForEnd();
  expect(await ending(stream)).toContain('the conversation was removed');
});

test('M2: a move ends the share before its guest is sent anything about the target', async () => {
  const { greet, owner, store, loaded } = await startGuest();
  const { stream } = greet();
  await waitFor(stream, 'page');
  const target = { engine: 'e', machine: 'devbox', routes: [{ via: 'ssh', address: 'dev@devbox' }], workspace: '/app' };
  commitDeparture(store, loaded, { ...target, move: 'm', at: 0, secret: 'a'.repeat(64) });
  const sentence = 'This share has ended, because the conversation was moved: ask for a new link to watch again.';
  await expect(stream.next(engineMessages)).rejects.toThrow(sentence);
  await expect(greet().stream.next(engineMessages)).rejects.toThrow(sentence);
  expect(await ending(owner.open({ type: 'share', conversation, ms: 60_000 }))).toContain('devbox');
});

test('a guest is limited in its windows, in what it sends, and in what waits to be sent to it', async () => {
  const { greet, uplink } = await startGuest();
  const windows = Array.from({ length: 4 }, () => greet());
  await Promise.all(windows.map(({ stream }) => waitFor(stream, 'page')));
  expect(await ending(greet().stream)).toContain('can have 4 windows');

  windows[0].connection.open({ type: 'blob', conversation, hash: 'a'.repeat(2_000) });
  expect(await ending(windows[0].stream)).toContain('can only watch');
  uplink.backlog = 5 * 1024 * 1024;
  windows[1].connection.ping();
  expect(await ending(windows[1].stream)).toContain('try again soon');
});
