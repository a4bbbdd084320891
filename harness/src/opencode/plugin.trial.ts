// Real OpenCode, with the plugin loaded from the package and two servers registered by `mcp wrap`.
import { spawn } from 'node:child_process';
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { EVERYTHING } from '../agent/mcp-servers.ts';
import { receipts, writePolicy } from '../journeys/mcp-client.ts';
import { open, type Testbed, test } from '../journeys/testbed.ts';
import { BUNDLE, Command, type Machine } from '../machine.ts';
import { put } from '../ssh/hosts.ts';
import { OFFLINE } from './offline.ts';

/** OpenCode offers `apply_patch`, in place of `write` and `edit`, to a model whose name has `gpt-`. */
function install(testbed: Testbed, model = 'm'): { machine: Machine; inside: (name: string) => string } {
  const machine = testbed.device({ env: { ...OFFLINE, BELAY_SANDBOX: 'on' } });
  const inside = (name: string): string => join(machine.workspace, name);
  const installed = join(machine.root, 'belay');
  mkdirSync(installed);
  copyFileSync(join(import.meta.dirname, '..', '..', '..', 'package.json'), join(installed, 'package.json'));
  cpSync(dirname(BUNDLE), join(installed, 'dist'), { recursive: true });
  put(machine, 'bin/belay', `#!/bin/sh\nexec node ${installed}/dist/belay.js "$@"\n`);
  machine.env.PATH = `${join(machine.home, 'bin')}:${machine.env.PATH}`;

  const options = { baseURL: testbed.model.settings.BELAY_MODEL_URL, apiKey: 'none' };
  const provider = { scripted: { npm: '@ai-sdk/openai-compatible', options, models: { [model]: {} } } };
  const settings = { model: `scripted/${model}`, share: 'disabled', provider, plugin: [installed] };
  writeFileSync(inside('opencode.json'), `// kept\n${JSON.stringify(settings, null, 2)}\n`);
  return { machine, inside };
}

/** Has the model make these calls, and expects each result to contain its text. */
async function runOpenCode(
  testbed: Testbed,
  machine: Machine,
  prompt: string,
  calls: readonly (readonly [tool: string, args: object, text: string])[],
): Promise<void> {
  testbed.model.script(prompt, [...calls.map(([tool, args]) => ({ calls: [{ tool, args }] })), { text: 'Finished.' }]);
  const env = { ...machine.env, PWD: machine.workspace };
  const opencode = new Command(
    spawn(String(process.env.OPENCODE), ['run', '--title', 'trial', prompt], { cwd: machine.workspace, env }),
  );
  testbed.own({ close: () => opencode.child.kill('SIGKILL') });
  opencode.child.stdin.end();
  const { stdout, stderr } = await opencode.done;
  expect(stdout, stderr).toContain('Finished.');
  const told = testbed.model
    .requests()
    .at(-1)
    ?.messages.filter(({ role }) => role === 'tool');
  expect(told?.map(({ content }) => content)).toEqual(calls.map(([, , text]) => expect.stringContaining(text)));
}

test("OpenCode's calls go through the guard, each with one receipt", async ({ testbed }) => {
  const { machine, inside } = install(testbed);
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
  await runOpenCode(testbed, machine, 'climb', calls);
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

test('a patch is one call, and the model sets belay up only as far as a person allows', async ({ testbed }) => {
  const { machine, inside } = install(testbed, 'gpt-5');
  const patch = (...names: string[]): object => ({
    patchText: `*** Begin Patch\n${names.map((name) => `*** Add File: ${name}\n+text\n`).join('')}*** End Patch`,
  });
  writeFileSync(inside('loosen.sh'), 'belay policy add egress.allow unasked.test\n');
  writeFileSync(inside('empty.sh'), ': >~/.belay/policy.yaml\n');
  writeFileSync(inside('open.yaml'), 'hushspec: "1.0.0"\n');
  const running = runOpenCode(testbed, machine, 'secure', [
    ['belay_policy_init', {}, 'Wrote'],
    ['apply_patch', patch('a', 'b'), 'Success'],
    ['apply_patch', patch('c', '.env'), 'rules.forbidden_paths'],
    ['apply_patch', patch('d', '.opencode/plugin/mine.js'), 'guard.own_files'],
    ['belay_replay', {}, 'verified 4/4 · invalid 0 · allow 2 · deny 2'],
    ['belay_policy_add', { rule: 'tool_access.block', values: ['webfetch'] }, 'Wrote'],
    ['bash', { command: 'belay policy add egress.allow unasked.test' }, 'guard.own_files'],
    ['bash', { command: 'sh loosen.sh' }, 'cannot run this belay command'],
    ['bash', { command: 'sh empty.sh' }, 'Read-only file system'],
    ['belay_policy_deploy', { file: 'open.yaml' }, 'not allowed'],
    ['belay_mcp_wrap', { name: 'added', command: EVERYTHING }, 'once OpenCode is restarted'],
  ]);
  for (const [key, question] of [
    ['n', "Let OpenCode replace this machine's policy?"],
    ['y', 'Let OpenCode run the MCP server added behind the guard?'],
  ] as const) {
    const findWaiting = async (): Promise<string | undefined> =>
      (await machine.json(['ls'])).conversations.find(({ state }: { state: string }) => state === 'waiting')?.id;
    await Promise.race([running, expect.poll(findWaiting, { timeout: 120_000, interval: 1000 }).toBeDefined()]);
    const window = await open(machine, ['--conversation', String(await findWaiting())]);
    await window.shows(question);
    await window.answer(key);
    await window.shows(/· (denied|written)/);
  }
  await running;
  expect(['a', 'b', 'c', 'd'].filter((name) => existsSync(inside(name)))).toEqual(['a', 'b']);
  const policy = readFileSync(join(machine.belayHome, 'policy.yaml'), 'utf8');
  expect([policy.includes('webfetch'), policy.includes('unasked')]).toEqual([true, false]);
  await runOpenCode(testbed, machine, 'again', [['added_echo', { message: 'wrapped' }, 'Echo: wrapped']]);
  expect((await receipts(machine)).at(-1)).toBe('added__echo allow ok');
});
