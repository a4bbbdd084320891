// The keyboard passes between windows on two devices.
import { expect, test } from 'vitest';
import { PAUSE } from '../../pausing-proxy.ts';
import { pairedHosts } from '../cluster.ts';
import { cut } from '../firewall.ts';

test('C5, C6, C7: a second window joins mid-stream, and hand-offs lose no draft and no message', async () => {
  const { cluster, engine, model, relay, surface, name, chat } = await pairedHosts();
  await model.script('tell a story', [{ text: `Once upon a time,${PAUSE} the end.` }]);
  await model.script('begun at the desk', [{ text: 'The desk is heard.' }]);
  await model.script('begun on the sofa', [{ text: 'The sofa is heard.' }]);
  const laptop = await cluster.add('surface', { name: 'laptop' });
  const [code] = /\d\d-\d{3}-\d{3}/.exec(await engine.host.run('belay pair'));
  await laptop.run(`echo ${code} | belay ls --at ${name} --relay ${relay.url}`);

  const desk = await chat();
  await desk.send('tell a story');
  await desk.shows('Once upon a time,');
  await desk.draft('begun at the desk');
  const sofa = await laptop.window(`belay chat --at ${name}`);
  expect(await sofa.shows('Once upon a time,')).not.toContain('the end');
  await desk.shows('typing from laptop');
  await model.resume();
  for (const window of [desk, sofa]) await window.shows('Once upon a time, the end.');

  await sofa.draft('begun on the sofa');
  await desk.shows('typing from laptop: begun on the sofa');
  await desk.press('Enter');
  await desk.shows('› begun at the desk');
  await sofa.shows('typing from surface: begun at the desk');
  expect(await engine.messages()).toEqual(['tell a story']);

  // The cut fixes the order: the desk sends while it has the keyboard, and the message arrives after it has lost it.
  const delay = await cut(surface, relay.host);
  await desk.press('Enter');
  await desk.shows('waiting to send: begun at the desk');
  await sofa.press('Enter');
  await sofa.shows('› begun on the sofa');
  await delay.heal();
  await sofa.shows('The desk is heard.');
  await desk.shows('typing from laptop: begun on the sofa');
  await sofa.press('Enter');

  for (const window of [desk, sofa]) {
    expect((await window.shows('The sofa is heard.')).match(/The desk is heard/g)).toHaveLength(1);
  }
  expect(await engine.entries('message')).toMatchObject([
    { body: { text: 'tell a story' }, device: { name: 'surface' } },
    { body: { text: 'begun at the desk' }, device: { name: 'surface' } },
    { body: { text: 'begun on the sofa' }, device: { name: 'laptop' } },
  ]);
});
