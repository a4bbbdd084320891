// belay's main use from end to end, on each runtime: pair through a relay, and take a turn that uses tools.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Machine, RUNTIMES } from '../machine.ts';
import { startModel } from '../model.ts';
import { startTestRelay } from '../relays.ts';

const model = await startModel();
const relay = await startTestRelay('workerd');
afterAll(() => Promise.all([model.close(), relay.close()]));

beforeAll(() => {
  model.script('mend the greeting', [
    { text: 'Let me look.', calls: [{ tool: 'read', args: { path: 'greet.sh' } }] },
    { calls: [{ tool: 'edit', args: { path: 'greet.sh', old_text: 'helo', new_text: 'hello' } }] },
    { calls: [{ tool: 'bash', args: { command: 'sh greet.sh | tee said.txt' } }] },
    { text: 'It says **hello** now. 你好 🎉', chunkSize: 3 },
  ]);
});

test.each(RUNTIMES)('on %s, a device pairs and a turn reads, edits and runs through workerd', async (runtime) => {
  const remote = new Machine({ runtime, env: model.settings });
  const local = new Machine({ runtime, env: { BELAY_RELAY: relay.url } });
  onTestFinished(async () => void (await Promise.all([remote.close(), local.close()])));
  writeFileSync(join(remote.workspace, 'greet.sh'), 'echo helo\n');
  const { name, code } = await remote.serve(relay.url);

  const turn = await local.run(['chat', '--at', name, '--once', 'mend the greeting', '--yes'], { input: `${code}\n` });

  expect(turn).toMatchObject({ status: 0, stdout: 'Let me look.\n\nIt says **hello** now. 你好 🎉\n' });
  expect(readFileSync(join(remote.workspace, 'said.txt'), 'utf8')).toBe('hello\n');
  const { conversations } = JSON.parse((await local.run(['ls', '--at', name, '--json'])).stdout);
  expect(conversations).toMatchObject([{ title: 'mend the greeting', workspace: remote.workspace, state: 'idle' }]);
});

test.each(RUNTIMES)('on %s, every tool works from the bundle', async (runtime) => {
  const machine = new Machine({ runtime, env: model.settings });
  onTestFinished(() => machine.close());
  const calls = [
    { tool: 'write', args: { path: 'a.txt', content: 'one\n' } },
    { tool: 'edit', args: { path: 'a.txt', old_text: 'one', new_text: 'two' } },
    { tool: 'read', args: { path: 'a.txt' } },
    { tool: 'grep', args: { pattern: 'two' } },
    { tool: 'list', args: {} },
    { tool: 'bash', args: { command: 'grep two a.txt' } },
  ];
  model.script('try each tool', [...calls.map((call) => ({ calls: [call] })), { text: 'All tried.' }]);

  const outcome = await machine.json(['--yes', '--once', 'try each tool']);

  expect(outcome.calls).toMatchObject(calls.map(({ tool }) => ({ tool, status: 'ok' })));
});
