import { Draft, newId, toBytes } from '@belay/conversation';
import { expect, test } from 'vitest';
import { MemoryDeviceStore } from '../device/device-store.ts';
import { Replica } from '../device/replica-keys.ts';
import { encodeDraft, readDrafts } from '../drafts/draft-records.ts';
import { listUnsent, outboxRecord } from '../session/outbox.ts';
import { forwardInput } from './forward-input.ts';

const context = { windowId: 'mine', machine: 'tower' };

async function setUp(oldAddress: string) {
  const store = new MemoryDeviceStore();
  const about = { conversation: newId(), machine: '', workspace: '/app' };
  const [from, to] = [new Replica(store, { ...about, engine: 'old' }), new Replica(store, { ...about, engine: 'new' })];
  await store.write([...from.indexEntries(oldAddress, undefined), ['pairing/old', toBytes('2')]]);
  const put = (replica, place, at, fields) =>
    store.write([
      outboxRecord(replica, { place, at, window: 'gone', request: { id: newId(), kind: 'message', ...fields } }),
    ]);
  const waiting = async () => (await listUnsent(store, to.outbox)).map(({ request }) => request);
  return { store, from, to, put, waiting };
}

test('C5: forwarded messages keep their order among those that were written for the new engine', async () => {
  const { store, from, to, put, waiting } = await setUp('laptop');
  await put(from, 1, 10, { text: 'one', pairing: 1 });
  await put(from, 2, 5, { text: 'two, after the clock was set back', pairing: 2 });
  await put(to, 1, 20, { text: 'three' });
  await put(from, 3, 30, { text: 'four', pairing: 2 });
  expect(await forwardInput(to, context, 7)).toBe(true);
  expect(await waiting()).toMatchObject([
    { text: 'one', forwarded: 'stale' },
    { text: 'two, after the clock was set back', forwarded: 'current', pairing: 7 },
    { text: 'three' },
    { text: 'four' },
  ]);
  expect(await store.list(from.outbox)).toEqual([]);
  expect(await forwardInput(to, context, 7)).toBe(false);
});

test("a local engine's attachment is copied, and an open window keeps its draft", async () => {
  const { store, from, to, put, waiting } = await setUp('');
  const copy = { name: 'a.txt', size: 1, hash: 'a'.repeat(64), copy: newId() };
  await put(from, 1, 0, { text: 'look', files: [{ path: '/home/me/a.txt', size: 1 }] });
  await store.markAlive('open');
  await store.write(['open', 'gone'].map((window) => [`${from.drafts}${window}/d`, toBytes('')]));
  const files = { capture: async ({ source }) => (source === '/home/me/a.txt' ? copy : undefined) };
  await forwardInput(to, { ...context, files } as never, undefined);
  expect(await waiting()).toMatchObject([{ files: [copy] }]);
  expect((await store.list('draft/')).map(([key]) => key)).toEqual([`${to.drafts}gone/d`, `${from.drafts}open/d`]);
});

test('C7: what a window has typed since it followed is merged with its earlier draft', async () => {
  const { store, from, to } = await setUp('laptop');
  const draft = new Draft('d');
  draft.setText('half');
  await store.write([[`${from.drafts}mine/d`, encodeDraft(1, draft.encode())]]);
  draft.setText('half a thought');
  await store.write([[`${to.drafts}mine/d`, encodeDraft(2, draft.encode())]]);
  await forwardInput(to, context, undefined);
  expect(readDrafts(await store.list('draft/'))).toEqual([{ text: 'half a thought', at: 2 }]);
});
