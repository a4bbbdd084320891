// Typed text survives a kill during a send and the loss of the keyboard, and stays out of other drafts.
import { describe, expect, test } from 'vitest';
import { Scene } from './scene.ts';

describe('C7: a window is killed while a file is being copied', () => {
  async function copying() {
    const scene = new Scene();
    scene.laptop.files = { recognise: () => undefined, capture: () => new Promise(() => {}), release: () => {} };
    const model = await scene.open(scene.laptop);
    await scene.send(model, 'old');
    model.attach(Promise.resolve([{ source: '/large', name: 'large', size: 40e6 }]));
    await scene.settle();
    model.type('with file');
    model.enter();
    return { scene, model };
  }
  async function sendWithoutFile(scene, model) {
    for (const { id } of model.view.tray) model.detach(id);
    model.enter();
    await scene.settle();
  }

  test.each([
    [[], 'typed next', 'with file\n\ntyped next'],
    [['B', 'C'], '', 'with file\n\nB\n\nC'],
    [['B'], 'typed next', 'with file\n\nB\n\ntyped next'],
  ])('the message, %j and %j come back in order, once', async (behind, draft, expected) => {
    const { scene, model } = await copying();
    await scene.send(model, ...behind);
    model.type(draft);
    await scene.kill(model);
    await scene.kill(await scene.open(scene.laptop));
    const next = await scene.open(scene.laptop);
    expect(next.view).toMatchObject({ draft: expected, tray: [{ name: 'large' }], pending: [] });
    await sendWithoutFile(scene, next);
    await scene.kill(next);
    for (const device of [scene.laptop, scene.phone]) expect((await scene.open(device)).view.draft).toBe('');
    expect(scene.started).toEqual(['old', expected]);
  });

  test('a large message that was sent as soon as it was pasted comes back', async () => {
    const large = 'x'.repeat(20_000);
    const { scene, model } = await copying();
    await scene.goOffline(scene.laptop);
    model.type(large);
    model.enter();
    await scene.kill(model);
    expect((await scene.open(scene.laptop)).view.draft).toBe(`with file\n\n${large}`);
  });

  test('text that another device has sent meanwhile is not sent again unasked', async () => {
    const { scene, model } = await copying();
    await scene.settle();
    await scene.goOffline(scene.laptop);
    model.type('typed next');
    await scene.kill(model);
    await scene.kill(await scene.open(scene.laptop));
    await sendWithoutFile(scene, await scene.open(scene.phone));
    await scene.goOnline();
    const next = await scene.open(scene.laptop);
    await sendWithoutFile(scene, next);
    expect(scene.started).toEqual(['old', 'with file']);
    expect(next.view).toMatchObject({
      draft: 'with file\n\ntyped next',
      notice: { text: expect.stringContaining('already sent') },
    });
  });
});

describe('C6, C7: a window that has lost the keyboard', () => {
  async function overtaken() {
    const scene = new Scene();
    const model = await scene.open(scene.laptop);
    model.subscribe(() => model.view);
    model.type('drop the table');
    return { scene, model, newest: await scene.open(scene.phone) };
  }

  test('keeps what is typed for as long as the typing goes on, and leaves the keyboard where it is', async () => {
    const { scene, model, newest } = await overtaken();
    for (const word of ['only', 'if', 'it', 'is', 'empty']) {
      model.type(`${model.view.draft} ${word}`);
      await scene.settle();
    }
    expect(newest.view).toMatchObject({ watching: undefined, draft: '' });
    model.enter();
    await scene.settle();
    expect(scene.started).toEqual([]);
    model.enter();
    await scene.settle();
    expect(scene.started).toEqual(['drop the table only if it is empty']);
  });

  test('only watches after a minute', async () => {
    const { scene, model } = await overtaken();
    await scene.world.time.pass(60_000);
    model.type('stray keys');
    expect(model.view).toMatchObject({ draft: 'drop the table', watching: { keepsKeys: false } });
  });
});

test("C7: after a restore, what was left for a lost conversation stays out of another device's draft", async () => {
  const scene = new Scene();
  const laptop = await scene.open(scene.laptop);
  await scene.send(laptop, 'old');
  const phone = await scene.open(scene.phone);
  phone.type('from the phone');
  await scene.settle();
  await scene.kill(phone);
  await scene.settle();
  const restore = scene.world.disk.backUp();
  laptop.run('/new');
  await scene.settle();
  await scene.send(laptop, 'newer');
  await scene.goOffline(scene.laptop);
  await scene.send(laptop, 'unsent');
  laptop.type('a draft');
  await scene.kill(laptop);
  await scene.restartEngine(restore);
  await scene.goOnline();
  expect((await scene.open(scene.laptop)).view.draft).toBe('unsent\n\na draft');
  expect((await scene.open(scene.phone)).view.draft).toBe('from the phone');
});

test('a window stays in the conversation where a file was attached offline, though a later one exists', async () => {
  const scene = new Scene();
  const first = await scene.open(scene.laptop);
  await scene.send(first, 'old');
  await scene.kill(first);
  await scene.send(await scene.open(scene.phone), '/new', 'later');
  await scene.goOffline(scene.laptop);
  const model = await scene.open(scene.laptop);
  const { conversation } = model.view;
  model.attach(Promise.resolve([{ source: '/notes', name: 'notes', size: 1 }]));
  await scene.goOnline();
  expect(model.view).toMatchObject({ conversation, tray: [{ name: 'notes' }] });
});
