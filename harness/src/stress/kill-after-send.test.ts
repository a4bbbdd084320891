// A window is killed just after its user presses Enter.
import { expect, test } from 'vitest';
import { CalmWorld } from './fuzz/reliable-world.ts';

test('C7: text that was sent does not reappear as a draft in another window', async () => {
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
