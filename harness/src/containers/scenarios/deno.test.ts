// A whole turn with both ends on Deno.
import { expect, test } from 'vitest';
import { pairedHosts } from '../cluster.ts';

test('the engine and the surface run on Deno', async () => {
  const { engine, model, surface, chat } = await pairedHosts({ runtime: 'deno' });
  await engine.host.write('greet.sh', 'echo helo\n');
  await model.script('mend the greeting', [
    { calls: [{ tool: 'grep', args: { pattern: 'helo' } }] },
    { calls: [{ tool: 'edit', args: { path: 'greet.sh', old_text: 'helo', new_text: 'hello' } }] },
    { calls: [{ tool: 'bash', args: { command: 'sh greet.sh >said.txt' } }] },
    { text: 'It says **hello** now. 你好', chunkSize: 3 },
  ]);

  const window = await chat();
  await window.send('mend the greeting');
  await window.allow();
  await window.shows('It says hello now. 你好');

  expect(await engine.host.read('said.txt')).toBe('hello\n');
  expect(await engine.entries('result')).toMatchObject([{ status: 'ok' }, { status: 'ok' }, { status: 'ok' }]);
  expect(await engine.host.run(`readlink /proc/${await engine.pid()}/exe`)).toBe('/usr/local/bin/deno\n');
  expect(await surface.run('ps -C deno -o args=')).toContain('belay.js chat');
  await window.press('C-d');
  expect(await window.exited()).toBe(0);
});
