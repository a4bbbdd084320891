// What it takes for windows to come and go, on a simulated clock.
import './random.ts';
import { Connection } from '@belay/wire';
import { afterEach, expect, test, vi } from 'vitest';
import { World } from './world.ts';

afterEach(() => vi.restoreAllMocks());

test('a device with no replica is sent its first screens unasked, even when a page has just been sealed', async () => {
  // A long reply could fill the new page too, or begin further back.
  const silent = { model: () => 'silent', run: async () => ({ status: 'done' }) };
  const world = new World(1, silent);
  const first = world.openWindow(world.devices[0]);
  await world.time.pass(10_000);
  const { model } = first;
  for (let count = 0; model.session.transcript.livePage.number === 0; count++) {
    if (!model.view.turn && model.view.pending.length === 0) {
      model.type(`${count} ${'word '.repeat(600)}`);
      model.enter();
    }
    await world.time.pass(500);
  }
  const opened = vi.spyOn(Connection.prototype, 'open');
  const second = world.openWindow(world.devices[1]);
  await world.time.pass(10_000);
  expect(second.model.view.blocks[0].id).toBeLessThan(model.session.transcript.livePage.first);
  const asked = opened.mock.calls.map(([{ type }]) => type);
  expect(asked).toContain('hello');
  expect(asked).not.toContain('blob');
});

test('a crowd that leaves is announced in few messages, and one of those who stay has the keyboard', async () => {
  const world = new World(1);
  const windows = [];
  while (windows.length < 40) {
    windows.push(world.openWindow(world.devices[windows.length % 3]));
    await world.time.pass(3_000);
  }
  const typing = (some) => some.filter(({ model }) => !model.view.watching);
  expect(typing(windows)).toEqual([windows.at(-1)]);
  const announced = vi.spyOn(windows[0].model.session.controls, 'update');
  const leaving = windows.splice(20);
  for (const window of leaving) world.closeWindow(window);
  await world.time.pass(10_000);
  expect(typing(windows)).toHaveLength(1);
  for (const { model } of windows) expect(model.session.controls.others).toHaveLength(windows.length - 1);
  expect(announced.mock.calls.length).toBeLessThan(leaving.length / 2);
});
