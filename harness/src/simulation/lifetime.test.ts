// Promises that take hours or several devices to show, on a simulated clock.
import './random.ts';
import { expect, test } from 'vitest';
import { World } from './world.ts';

const MINUTE = 60_000;

async function worldWithWindow() {
  const world = new World(1);
  const window = world.openWindow(world.devices[0]);
  await world.time.pass(10_000);
  return { world, window, model: window.model };
}

/** Sends messages until the simulated agent happens to ask. */
async function untilQuestion(world, model) {
  while (!model.view.question) {
    if (!model.view.turn && model.view.pending.length === 0) {
      model.type('go on');
      model.enter();
    }
    await world.time.pass(500);
  }
}

test('E1: the engine unloads after 30 idle minutes and exits 2 later, but never under an open window', async () => {
  const { world, window } = await worldWithWindow();
  await world.time.pass(60 * MINUTE);
  expect(world.engineProcess.alive).toBe(true);
  world.closeWindow(window);
  await world.time.pass(31.9 * MINUTE);
  expect(world.engineProcess.alive).toBe(true);
  await world.time.pass(0.3 * MINUTE);
  expect(world.engineProcess.alive).toBe(false);
});

test('C8: a question left at night is there in the morning, through any number of restarts, with its age', async () => {
  const { world, window, model } = await worldWithWindow();
  await untilQuestion(world, model);
  const { id } = model.view.question;
  world.closeWindow(window);
  for (let hour = 0; hour < 8; hour++) {
    await world.time.pass(60 * MINUTE);
    world.startEngine();
    const visitor = world.openWindow(world.devices[2]);
    await world.time.pass(10_000);
    world.closeWindow(visitor);
  }
  const morning = world.openWindow(world.devices[1]);
  await world.time.pass(10_000);
  const { question } = morning.model.view;
  expect(question.id).toBe(id);
  expect(Math.floor((morning.process.now() - question.since) / (60 * MINUTE))).toBe(8);
  morning.model.answer(id, 'allow');
  await world.time.pass(10_000);
  expect(world.ran).toContain(question.subject.slice(2));
});

test('C5: past 100 queued messages the rest wait on the device, and all run in order', async () => {
  const { world, model } = await worldWithWindow();
  await untilQuestion(world, model);
  const texts = Array.from({ length: 105 }, (_, index) => `message ${index}`);
  for (const text of texts) {
    model.type(text);
    model.enter();
  }
  await world.time.pass(20_000);
  expect(model.view.pending.filter(({ state }) => state === 'waiting to send')).toHaveLength(5);
  expect(model.view.notice.text).toContain('limit of 100');
  while (model.view.turn || model.view.pending.length > 0) {
    if (model.view.question) model.answer(model.view.question.id, 'deny');
    await world.time.pass(1_000);
  }
  const said = world.truth().entries.flatMap((entry) => (entry.kind === 'message' ? entry.body.text : []));
  expect(said.slice(-105)).toEqual(texts);
});

test('C7: text that a phone took up and sent is held for confirmation when the offline laptop sends it', async () => {
  const { world, model: laptop } = await worldWithWindow();
  laptop.type('deploy it');
  await world.time.pass(10_000);
  world.network.unplug('laptop');
  const phone = world.openWindow(world.devices[1]);
  await world.time.pass(20_000);
  expect(phone.model.view.draft).toBe('deploy it');
  phone.model.enter();
  laptop.enter();
  await world.time.pass(10_000);
  world.network.heal();
  await world.time.pass(20_000);
  expect(world.truth().entries.filter(({ kind }) => kind === 'message')).toHaveLength(1);
  expect(laptop.view).toMatchObject({
    draft: 'deploy it',
    pending: [],
    notice: { text: expect.stringContaining('already sent') },
  });
});

test('C5: what a closed window left in one conversation goes out from a window on another', async () => {
  const { world, window, model } = await worldWithWindow();
  const { conversation } = model.session.replica.about;
  world.network.unplug('laptop');
  model.type('left behind');
  model.enter();
  model.run('/new');
  await world.time.pass(1_000);
  window.process.kill();
  world.network.heal();
  const next = world.openWindow(world.devices[0]);
  await world.time.pass(20_000);
  expect(next.model.session.replica.about.conversation).not.toBe(conversation);
  expect(world.truth().entries[0]).toMatchObject({ kind: 'message', body: { text: 'left behind' } });
});

test('the preview of a long result ends as the result does', async () => {
  const text = Array.from({ length: 2_000 }, (_, index) => index + 1).join('\n');
  async function run(turn) {
    await turn.permit({ id: 'count', tool: 'bash', subject: 'seq 2000', action: { kind: 'none' } });
    turn.report({ type: 'result', call: 'count', result: { status: 'ok', text } });
    return { status: 'done' };
  }
  const world = new World(1, { model: () => 'counter', run });
  const window = world.openWindow(world.devices[0]);
  await world.time.pass(10_000);
  window.model.type('count');
  window.model.enter();
  await world.time.pass(20_000);
  const { output } = window.model.view.blocks.find(({ kind }) => kind === 'call');
  expect(output.text).toMatch(/^1\n2\n.*\n…\n.*\n1999\n2000$/s);
  expect(output.whole.size).toBe(text.length);
});

test('E1: a running job keeps its conversation loaded, and its end wakes the agent once', async () => {
  const ending = Promise.withResolvers();
  const news = ['Job 1 has ended.'];
  const job = {
    id: 1,
    command: 'build',
    ended: ending.promise,
    stop: async () => {},
    takeNews: () => (isOver ? news.pop() : undefined),
  };
  let [runs, isOver] = [0, false];
  const run = async (turn) => {
    if (++runs === 1) turn.report({ type: 'job', job });
    return { status: 'done' };
  };
  const world = new World(1, { model: () => 'none', run });
  const window = world.openWindow(world.devices[0]);
  await world.time.pass(10_000);
  window.model.type('build it');
  window.model.enter();
  await world.time.pass(10_000);
  world.closeWindow(window);
  await world.time.pass(600 * MINUTE);
  expect([world.engineProcess.alive, runs]).toEqual([true, 1]);
  isOver = true;
  ending.resolve('ended with exit status 0');
  await world.time.pass(33 * MINUTE);
  expect([world.engineProcess.alive, runs]).toEqual([false, 2]);
});
