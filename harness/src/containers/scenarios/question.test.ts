// A question survives the loss of its window and its engine.
import { expect, test } from 'vitest';
import { pairedHosts } from '../cluster.ts';

test('C8, E3: a question waits through a closed window and a killed engine', async () => {
  const { engine, model, chat } = await pairedHosts();
  await model.script('ship it', [
    { calls: [{ tool: 'bash', args: { command: 'echo shipped >>shipped.txt' } }] },
    { text: 'It has sailed.' },
  ]);
  const first = await chat();
  await first.send('ship it');
  await first.shows('allow (y)');
  await first.press('C-d');
  expect(await first.exited()).toBe(0);

  const killed = await engine.pid();
  await engine.host.kill(killed);
  const second = await chat();
  expect(await second.shows('allow (y)')).toContain('echo shipped >>shipped.txt');
  expect(await engine.pid()).not.toBe(killed);
  expect(await engine.host.read('shipped.txt')).toBeUndefined();
  await second.allow();
  await second.shows('It has sailed.');

  expect(await engine.host.read('shipped.txt')).toBe('shipped\n');
  expect(await engine.entries('question')).toHaveLength(1);
  expect(await engine.entries('answer')).toMatchObject([{ choice: 'allow', device: { name: 'surface' } }]);
});
