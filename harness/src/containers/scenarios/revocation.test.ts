// A device is revoked in the middle of a reply.
import { expect, test } from 'vitest';
import { PAUSE } from '../../pausing-proxy.ts';
import { pairedHosts } from '../cluster.ts';

test('S4: revoking a device disconnects its window, and withdraws its queued messages', async () => {
  const { engine, model, surface, name, chat } = await pairedHosts();
  await model.script('start talking', [{ text: `This much is shared,${PAUSE} and this is confidential.` }]);
  const window = await chat();
  await window.send('start talking');
  await window.shows('This much is shared,');
  await window.send('one more thing');
  await window.shows('queued: one more thing');

  await engine.host.run('belay devices revoke surface');
  await model.resume();

  expect(await window.exited()).toBe(1);
  await window.shows(`This device was revoked on ${name}`);
  await expect.poll(() => engine.replies()).toEqual(['This much is shared, and this is confidential.']);
  expect(await window.text()).not.toContain('confidential');
  expect(await surface.findFilesContaining('confidential')).toEqual([]);
  expect(JSON.parse(await engine.host.run('belay devices --json')).devices).toEqual([]);

  // A message that was still queued would run before this one.
  await model.script('anything left', [{ text: 'No.' }]);
  await engine.host.run('belay chat --once "anything left"');
  expect(await engine.messages()).toEqual(['start talking', 'anything left']);
});
