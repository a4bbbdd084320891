// Sends every request from every kind of peer to a real engine, and checks who is refused.
import { Controls, capture, hashOf, toBytes } from '@belay/conversation';
import { guestRefusals, refusals } from '@belay/wire';
import { expect, onTestFinished, test, vi } from 'vitest';
import { authorize, REQUESTS } from './request-table.ts';
import { CONVERSATION as conversation, HELLO, startEngine, waitFor } from './test-engine.ts';

const PEERS = ['local', 'ssh', 'relay'];
const hash = hashOf(toBytes(''));

/** For each request: the peers that may send it, and valid fields. */
const STREAMS = {
  hello: ['local ssh relay', HELLO],
  open: ['local ssh relay', { mode: 'existing', conversation }],
  list: ['local ssh relay', {}],
  watch: ['local ssh relay', {}],
  blob: ['local ssh relay', { conversation, hash }],
  export: ['local ssh relay', { conversation }],
  'last-turn': ['local ssh relay', { conversation }],
  search: ['local ssh relay', { conversation, query: 'a', skip: 0, most: 1, length: 10 }],
  'search-all': ['local ssh relay', { query: 'a' }],
  'page-hash': ['local ssh relay', { conversation, page: 0 }],
  checkpoints: ['local ssh relay', { conversation }],
  'rewind-points': ['local ssh relay', { conversation, query: '' }],
  rewind: ['local ssh relay', { conversation, entry: 0, files: false }],
  'agent-sessions': ['local ssh relay', {}],
  'import-session': ['local ssh relay', { agent: 'claude', session: 'a' }],
  fork: ['local ssh relay', { conversation, worktree: false }],
  'new-worktree': ['local ssh relay', { conversation }],
  worktree: ['local ssh relay', { conversation }],
  diff: ['local ssh relay', { conversation }],
  'offer-changes': ['local ssh relay', { conversation }],
  review: ['local ssh relay', { conversation, scope: { kind: 'turn' } }],
  'review-file': ['local ssh relay', { conversation, scope: { kind: 'turn' }, file: 'a' }],
  comments: ['local ssh relay', { conversation }],
  remove: ['local ssh relay', { conversation, force: false }],
  removals: ['local ssh relay', { after: 0 }],
  'move-check': ['local ssh relay', { conversation }],
  'move-plan': ['local ssh relay', { conversation, format: 1, needs: {}, bytes: 0, files: {}, source: 'a' }],
  'move-out': [
    'local ssh relay',
    { conversation, move: 'm', landing: {}, target: { engine: 'a', machine: 'a', routes: [] } },
  ],
  'move-in': ['local ssh relay', { conversation, move: 'm', landing: {}, from: 'a' }],
  'move-start': ['local ssh relay', { conversation, move: 'm', engine: 'a', secret: hash }],
  'move-settle': ['local ssh relay', { conversation, move: 'm', isStarted: true }],
  'move-discard': ['local ssh relay', { conversation, move: 'm' }],
  upload: ['local ssh relay', { conversation, name: 'a', size: 0, hash }],
  paths: ['local ssh relay', { conversation, query: '' }],
  stat: ['local ssh relay', { conversation, paths: ['.'] }],
  find: ['local ssh relay', { conversation, path: '.' }],
  folder: ['local ssh relay', { conversation, path: '.' }],
  download: ['local ssh relay', { conversation, path: 'a' }],
  note: ['local ssh relay', { id: '00000000-0000-4000-8000-000000000000', label: 'a', written: 1 }],
  collect: ['local ssh relay', {}],
  unread: ['local ssh relay', {}],
  push: ['local ssh relay', {}],
  share: ['local ssh relay', { conversation, ms: 1 }],
  unshare: ['local ssh relay', { conversation }],
  grants: ['local ssh relay', {}],
  revoke: ['local ssh relay', { number: 1 }],
  commands: ['local ssh relay', { conversation }],
  context: ['local ssh relay', { conversation }],
  'mcp-servers': ['local ssh relay', { conversation }],
  'complete-argument': ['local ssh relay', { conversation, command: 'a:b', argument: '' }],
  job: ['local ssh relay', { conversation, job: 1 }],
  forward: ['local ssh relay', { port: 1 }],
  run: ['local ssh relay', { command: 'status', options: [], operands: [] }],
  status: ['local', {}],
  stop: ['local', {}],
  serve: ['local', { relay: 'http://127.0.0.1', dir: '.', environment: {} }],
  unserve: ['local', {}],
  pair: ['local', {}],
  recheck: ['local', {}],
};

const CONTROLS = {
  message: ['local ssh relay', { text: 'Hello' }],
  withdraw: ['local ssh relay', { messages: ['m'] }],
  hold: ['local ssh relay', { messages: ['m'] }],
  release: ['local ssh relay', { holds: ['h'] }],
  go: ['local ssh relay', { message: 'm' }],
  answer: ['local ssh relay', { question: 1, choice: 'allow' }],
  stop: ['local ssh relay', { turn: 1 }],
  thinking: ['local ssh relay', { level: 'high' }],
  model: ['local ssh relay', { model: 'a' }],
  mode: ['local ssh relay', { mode: 'plan' }],
  'stop-job': ['local ssh relay', { job: 1 }],
  'add-dir': ['local ssh relay', { path: '/usr' }],
  agent: ['local ssh relay', { agent: 'a' }],
  rename: ['local ssh relay', { title: 'a' }],
};

const withEveryPeer = (expected) =>
  Object.entries(expected).flatMap(([name, [senders, fields]]) =>
    PEERS.map((via) => ({ name, via, fields, isAllowed: senders.split(' ').includes(via) })),
  );

const connect = (via) => startEngine().connect(via);

function spyOnHandler(row) {
  const spy = vi.spyOn(row, 'handle');
  onTestFinished(() => spy.mockRestore());
  return spy;
}

/** Opens the conversation, writes one request in its controls, and returns the acknowledgement. */
async function sendControl(via, request) {
  const stream = connect(via).open({ type: 'hello', ...HELLO, open: { mode: 'existing', conversation } });
  const { generation } = await waitFor(stream, 'generation');
  const controls = new Controls();
  const data = capture(controls.doc, () => controls.request([{ id: 'r', ...request }]));
  stream.send({ type: 'join', window: 'w', first: true });
  stream.send({ type: 'controls', generation, data });
  return waitFor(stream, 'ack');
}

test('the expectations cover every row of the table', () => {
  expect(Object.keys(STREAMS).sort()).toEqual(Object.keys(REQUESTS.streams).sort());
  expect(Object.keys(CONTROLS).sort()).toEqual(Object.keys(REQUESTS.controls).sort());
});

test.for(withEveryPeer(STREAMS))('stream $name from $via: allowed is $isAllowed', async (row) => {
  const { name, via, fields, isAllowed } = row;
  const connection = connect(via);
  if (name !== 'hello') await waitFor(connection.open({ type: 'hello', ...HELLO }), 'welcome');
  // The handler is replaced, since the real ones stop the engine, connect to a relay or never return.
  const handler = spyOnHandler(REQUESTS.streams[name]).mockReturnValue(undefined);
  const stream = connection.open({ type: name, ...fields });
  const refusal = await stream.waitForEnd().catch(({ code }) => code);
  expect([handler.mock.calls.length, refusal]).toEqual(isAllowed ? [1, undefined] : [0, 'local-only']);
});

test.for(withEveryPeer(CONTROLS))('control $name from $via: allowed is $isAllowed', async (row) => {
  const { name, via, fields, isAllowed } = row;
  const handler = spyOnHandler(REQUESTS.controls[name]);
  const { outcome } = await sendControl(via, { kind: name, ...fields });
  expect([handler.mock.calls.length, outcome]).toEqual(isAllowed ? [1, 'done'] : [0, 'refused']);
});

test.for(Object.keys(CONTROLS))('control %s is refused if its row does not list the peer', async (kind) => {
  const row = REQUESTS.controls[kind];
  const { senders } = row;
  onTestFinished(() => Object.assign(row, { senders }));
  row.senders = ['local'];
  const handler = spyOnHandler(row);
  const ack = await sendControl('relay', { kind, ...CONTROLS[kind][1] });
  expect(ack).toMatchObject({ outcome: 'refused', sentence: refusals.localOnly().message });
  expect(handler).not.toHaveBeenCalled();
});

test('M4: a guest can send three requests of the whole table, and only about its own conversation', async () => {
  const { store, share } = startEngine();
  const { peer, greet } = await share(conversation);
  store.create('decaf', '/');
  const ending = (stream) => stream.waitForEnd().catch(({ code }) => code);
  const ownerHandlers = [...Object.values(REQUESTS.streams), ...Object.values(REQUESTS.controls)].map(spyOnHandler);

  const { connection, stream } = greet();
  await waitFor(stream, 'welcome');
  const served = ['hello'];
  for (const [type, row] of Object.entries(REQUESTS.streams).filter(([type]) => type !== 'hello')) {
    const fields = STREAMS[type][1];
    const handler = row.guest && spyOnHandler(row.guest).mockReturnValue(undefined);
    for (const other of ['decaf', conversation.slice(0, 3)])
      expect([type, await ending(connection.open({ type, ...fields, conversation: other }))]).toEqual([type, 'guest']);
    const refusal = await ending(connection.open({ type, ...fields }));
    expect([type, refusal]).toEqual([type, handler ? undefined : 'guest']);
    if (handler?.mock.calls.length === 1) served.push(type);
  }
  expect(served.sort()).toEqual(['blob', 'hello', 'page-hash']);
  expect(await ending(greet('decaf').stream)).toBe('guest');

  for (const [kind, row] of Object.entries(REQUESTS.controls)) {
    const { stream } = greet();
    await waitFor(stream, 'welcome');
    const controls = new Controls();
    const data = capture(controls.doc, () => controls.request([{ id: 'r', kind, ...CONTROLS[kind][1] }]));
    stream.send({ type: 'controls', generation: 'g', data });
    expect([kind, await ending(stream)]).toEqual([kind, 'guest']);
    expect(() => authorize(row, peer)).toThrow(guestRefusals.readOnly());
  }
  for (const handler of ownerHandlers) expect(handler).not.toHaveBeenCalled();
});
