// A window that dies just after Enter.
import { expect, test } from 'vitest';
import { CalmWorld } from './fuzz/calm-world.ts';

test('C7: text that was sent is not left as a draft for another window to take up', async () => {
  const world = new CalmWorld(1);
  const [laptop, phone] = world.devices;
  const sender = world.openWindow(laptop);
  await world.time.pass(1_000);
  sender.model.type('already sent');
  sender.model.enter();
  await world.time.pass(0);
  sender.process.kill();
  sender.model.window.engine.close();
  const other = world.openWindow(phone);
  await world.time.pass(10_000);
  expect(world.truth().entries[0]).toMatchObject({ body: { text: 'already sent' } });
  expect(other.model.view).toMatchObject({ draft: '' });
});
