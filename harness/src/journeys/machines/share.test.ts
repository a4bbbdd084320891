// Sharing a conversation of another machine, and the ways in which a share ends without being asked to (M4).
import { HOST, pairOverSsh } from '../../ssh/hosts.ts';
import { readInvitation, watch } from '../sharing.ts';
import { open, talk, test } from '../testbed.ts';

const WIDE = { columns: 200 };

test('M4: shares made over ssh and the relay end on expiry, a move and a removal', async ({ testbed, expect }) => {
  const { remote, local } = await pairOverSsh(testbed);
  Object.assign(local.env, testbed.model.settings);
  const { at } = await testbed.pair({ remote, local });
  const visitor = testbed.device();
  const listGuests = async () => (await remote.json(['devices'])).guests;
  const owner = await open(local, ['--host', 'devbox:app'], WIDE);
  await talk(owner, 'the first matter');
  const [{ id }] = (await remote.json(['ls'])).conversations;

  const declined = local.window(['share', id, ...HOST], WIDE);
  await declined.shows(/A guest reads the whole transcript.*Share it\?/s);
  declined.type('\r');
  expect([await declined.exited, await listGuests()]).toEqual([1, []]);

  const brief = await local.json(['share', id, '--for', '1s', ...HOST]);
  await expect.poll(listGuests).toEqual([]);
  await (await watch(visitor, brief, 'late')).shows('This link has expired');

  await owner.send('/share yes');
  const guest = await watch(visitor, await readInvitation(owner), 'reviewer');
  await guest.shows('the first matter');
  await owner.shows('reviewer watching');
  await local.output(['move', id, '--to-here', '--yes', ...HOST]);
  await guest.shows('because the conversation was moved');
  await owner.loses('reviewer watching');

  const other = (await remote.output(['start', 'the second matter'])).trim();
  const agreed = local.window(['share', other, ...at], WIDE);
  await agreed.shows('Share it?');
  agreed.type('y\r');
  const second = await watch(visitor, await readInvitation(agreed), 'reviewer');
  await second.shows(/the second matter.*Noted/s);
  await local.output(['rm', other, ...at]);
  await second.shows('because the conversation was removed');
  expect(await listGuests()).toEqual([]);
});
