// A message that a window sent while offline is delivered by the next window on that device.
import { expect, test } from 'vitest';
import { pairedHosts } from '../cluster.ts';
import { cut } from '../firewall.ts';

test('C5, C7: a message and its attachment, sent offline from a window that is killed, run once', async () => {
  const { engine, model, relay, surface, name, chat } = await pairedHosts();
  await model.script('good morning', [{ text: 'And to you.' }]);
  await model.script('file this', [
    { calls: [{ tool: 'write', args: { path: 'filed.txt', content: 'filed\n' } }] },
    { text: 'It is filed.' },
  ]);
  await model.script('an afterthought', [{ text: 'That too.' }]);
  await surface.write('minutes.txt', 'as they were when sent\n');
  const first = await chat();
  await first.send('good morning');
  await first.shows('And to you.');

  const outage = await cut(surface, relay.host);
  await first.attach('/home/guest/minutes.txt');
  await first.send('file this');
  await first.shows(/waiting to send.*file this/);
  await first.shows('reconnecting to');
  await first.draft('an afterthought');
  await first.kill();
  await surface.write('minutes.txt', 'changed since\n');

  const second = await surface.window(`belay chat --at ${name}`);
  await second.shows(/And to you\..*waiting to send.*file this.*› an afterthought/s);
  expect(await engine.messages()).toEqual(['good morning']);
  await outage.heal();
  await second.shows('It is filed.');
  await second.press('Enter');

  expect(await second.shows('That too.')).not.toContain('waiting to send');
  expect(await engine.messages()).toEqual(['good morning', 'file this', 'an afterthought']);
  expect(await engine.host.read('filed.txt')).toBe('filed\n');
  expect(await engine.host.run('cat ~/.belay/conversations/*/attachments/*')).toBe('as they were when sent\n');
});
