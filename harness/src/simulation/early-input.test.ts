// What a user does in a new window before the engine's first answer, on a simulated clock.
import { expect, test } from 'vitest';
import { Scene } from './scene.ts';

test('X5: a mode that is chosen as a window opens takes effect', async () => {
  const scene = new Scene();
  const window = scene.world.openWindow(scene.laptop);
  while (!window.model) await scene.world.time.pass(0.1);
  expect(window.model.view.modeId).toBeUndefined();
  window.model.run('/mode plan');
  await scene.settle();
  expect([window.model.view.modeId, window.model.view.notice]).toEqual(['plan', undefined]);
});
