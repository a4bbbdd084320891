// Real OpenCode, with the plugin loaded from the package and two servers registered by `mcp wrap`.
import { spawn } from 'node:child_process';
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { EVERYTHING } from '../agent/mcp-servers.ts';
import { receipts, writePolicy } from '../journeys/mcp-client.ts';
import { test } from '../journeys/testbed.ts';
import { BUNDLE, Command } from '../machine.ts';
import { OFFLINE } from './offline.ts';

test("OpenCode's calls go through the guard, each with one receipt", async ({ testbed }) => {
  const machine = testbed.device({ env: OFFLINE });
  const inside = (name: string): string => join(machine.workspace, name);
  const installed = join(machine.root, 'belay');
  mkdirSync(installed);
  copyFileSync(join(import.meta.dirname, '..', '..', '..', 'package.json'), join(installed, 'package.json'));
  cpSync(dirname(BUNDLE), join(installed, 'dist'), { recursive: true });

  const options = { baseURL: testbed.model.settings.BELAY_MODEL_URL, apiKey: 'none' };
  const provider = { scripted: { npm: '@ai-sdk/openai-compatible', options, models: { m: {} } } };
  const settings = { model: 'scripted/m', share: 'disabled', provider, plugin: [installed] };
  writeFileSync(inside('opencode.json'), `// kept\n${JSON.stringify(settings, null, 2)}\n`);
  writeFileSync(inside('.env'), 'SECRET=1\n');
  writePolicy(machine, {
    forbidden_paths: { patterns: ['**/.env'] },
    shell_commands: { forbidden_patterns: ['touch forbidden'] },
    tool_access: { block: ['get-env'] },
  });
  const wrap = ['mcp', 'wrap', '--register', 'opencode'];
  await machine.run([...wrap, '--name', 'piped', '--', ...EVERYTHING]);
  await machine.start([...wrap, '--name', 'served', '--http', '--', ...EVERYTHING]).says(/^url/m);

  const calls = [
    ['bash', { command: 'touch allowed' }, ''],
    ['bash', { command: 'touch forbidden' }, 'rules.shell_commands'],
    ['read', { filePath: inside('.env') }, 'rules.forbidden_paths'],
    ['read', { filePath: inside('missing') }, 'not found'],
    ['write', { filePath: inside('note.txt'), content: 'one\n' }, 'Wrote'],
    ['edit', { filePath: inside('note.txt'), oldString: 'one', newString: 'two' }, 'applied'],
    ['write', { filePath: inside('.belay/policy.yaml'), content: '' }, 'guard.own_files'],
    ['piped_echo', { message: 'on belay' }, 'Echo: on belay'],
    ['piped_get-env', {}, 'rules.tool_access.block'],
    ['served_echo', { message: 'climbing' }, 'Echo: climbing'],
    ['belay_replay', { span: '1h' }, 'verified 10/10 · invalid 0 · allow 6 · deny 4'],
  ] as const;
  testbed.model.script('climb', [
    ...calls.map(([tool, args]) => ({ calls: [{ tool, args }] })),
    { text: 'Topped out.' },
  ]);

  const env = { ...machine.env, PWD: machine.workspace };
  const opencode = new Command(
    spawn(String(process.env.OPENCODE), ['run', '--title', 'trial', 'climb'], { cwd: machine.workspace, env }),
  );
  testbed.own({ close: () => opencode.child.kill('SIGKILL') });
  opencode.child.stdin.end();
  const { stdout, stderr } = await opencode.done;
  expect(stdout, stderr).toContain('Topped out.');

  const told = testbed.model
    .requests()
    .at(-1)
    ?.messages.filter(({ role }) => role === 'tool');
  expect(told?.map(({ content }) => content)).toEqual(calls.map(([, , text]) => expect.stringContaining(text)));
  expect(['allowed', 'forbidden', '.belay'].map((name) => existsSync(inside(name)))).toEqual([true, false, false]);
  expect(readFileSync(inside('note.txt'), 'utf8')).toBe('two\n');
  expect(await receipts(machine)).toEqual([
    'bash allow ok',
    'bash deny denied',
    'read deny denied',
    'read allow failed',
    'write allow ok',
    'edit allow ok',
    'write deny denied',
    'piped__echo allow ok',
    'piped__get-env deny denied',
    'served__echo allow ok',
    'belay_replay allow ok',
  ]);
});
