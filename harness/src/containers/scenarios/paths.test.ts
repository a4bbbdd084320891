// Which host a path means, when the two have different files.
import { expect, test } from 'vitest';
import { pairedHosts } from '../cluster.ts';

test("S6: paths are the engine's, and one that exists only on the surface is refused by name", async () => {
  const { engine, model, surface, name, chat } = await pairedHosts();
  await engine.host.write('/tmp/both/whose.txt', 'kept by the engine\n');
  await surface.write('/tmp/both/whose.txt', 'kept by the surface\n');
  await surface.write('/tmp/both/near.txt', 'kept by the surface\n');
  await surface.write('/home/guest/project/notes.txt', 'kept by the surface\n');
  await model.script('look around', [
    { calls: [{ tool: 'read', args: { path: '/tmp/both/whose.txt' } }] },
    { calls: [{ tool: 'read', args: { path: '/tmp/both/near.txt' } }] },
    { calls: [{ tool: 'write', args: { path: 'seen.txt', content: 'seen\n' } }] },
    { text: 'I have looked.' },
  ]);

  const window = await chat('/tmp/both');
  await window.send('look around');

  expect(await window.shows('I have looked.')).toContain('near.txt');
  const results = (await model.requests()).at(-1).messages.filter(({ role }) => role === 'tool');
  expect(results[0].content).toContain('kept by the engine');
  expect(results[1].content).toContain('near.txt');
  expect(await engine.host.findFilesContaining('kept by the surface')).toEqual([]);
  expect(await engine.host.read('/tmp/both/seen.txt')).toBe('seen\n');
  expect(await surface.read('/tmp/both/seen.txt')).toBeUndefined();

  const refused = await surface.window(`belay chat --at ${name}:/home/guest/project`);
  expect(await refused.exited()).toBe(1);
  await refused.shows(`There is no folder /home/guest/project on ${name}`);
  const { conversations } = JSON.parse(await engine.host.run('belay ls --json'));
  expect(conversations.map(({ workspace }) => workspace)).toEqual(['/tmp/both']);
});
