// A session with no screen and no draft, as a script uses one, on a simulated clock.
import { MemoryDeviceStore, Window } from '@belay/client';
import { expect, test } from 'vitest';
import { Scene } from './scene.ts';
import { Process } from './time.ts';

async function openSession(scene: Scene, store = new MemoryDeviceStore()) {
  const { world, phone } = scene;
  const dialOptions = world.dialOptions(phone, new Process(world.time, 0));
  const opening = new Window({ ...dialOptions, store, target: { mode: 'latest', dir: world.workspace } }).open();
  await scene.settle();
  return opening;
}

test('a session sends, answers and stops, and a subscriber sees each entry once until it unsubscribes', async () => {
  const scene = new Scene();
  const session = await openSession(scene);
  const kinds: string[] = [];
  const unsubscribe = session.subscribe({ entry: ({ kind }) => kinds.push(kind) });

  await session.send({ text: './command' });
  await scene.settle();
  await session.answer(session.status.questions[0].id, 'allow');
  await scene.settle();
  expect(scene.ran).toEqual(['./command']);
  const seen = [...kinds];
  expect(seen).toEqual(['message', 'call', 'question', 'answer', 'result', 'end']);

  unsubscribe();
  await session.send({ text: 'long' });
  await scene.settle();
  expect(session.status.turn).toBeDefined();
  await session.stop();
  await scene.settle();
  expect([session.status.turn, session.unsent, kinds]).toEqual([undefined, [], seen]);
});

test("C6, C7: a session leaves a user's keyboard and draft alone, and stores no draft of its own", async () => {
  const scene = new Scene();
  const model = await scene.open(scene.laptop);
  model.type('half a thought');
  const store = new MemoryDeviceStore();
  const session = await openSession(scene, store);
  await session.send({ text: 'from a script' });
  await scene.settle();
  expect(scene.started).toEqual(['from a script']);
  expect(model.view).toMatchObject({ draft: 'half a thought', watching: undefined });
  expect(await store.list('draft/')).toEqual([]);
});

test('a running turn is saved on the device as soon as the connection is lost', async () => {
  const scene = new Scene();
  const { time, engineProcess } = scene.world;
  const store = new MemoryDeviceStore();
  const session = await openSession(scene, store);
  const saved = () => store.get(session.replica.livePage);
  await session.send({ text: 'long' });
  while (!session.status.turn) await time.pass(1);
  expect(await saved()).not.toEqual(session.transcript.snapshot());

  engineProcess.kill();
  while (session.connection) await time.pass(1);
  await time.pass(1);
  expect(await saved()).toEqual(session.transcript.snapshot());
});
