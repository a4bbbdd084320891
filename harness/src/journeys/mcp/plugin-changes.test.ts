// The OpenCode plugin's tools that change a policy or wrap a server, and the model's other ways to the same files.
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { BUNDLE } from '../../machine.ts';
import { need } from '../../programs/need.ts';
import { open, test } from '../testbed.ts';

async function loadPlugin(testbed, env = {}) {
  const machine = testbed.device({ env });
  const { server } = (await import(join(dirname(BUNDLE), 'opencode-plugin.js'))).default;
  const command = ['env', '-i', ...Object.entries(machine.env).map((pair) => pair.join('=')), ...machine.argv([])];
  const toasts: string[] = [];
  const client = { tui: { showToast: async ({ body }) => toasts.push(body.message) } };
  const hooks = await server({ directory: machine.workspace, client }, { command });
  testbed.own({ close: hooks.dispose });
  const before = (tool, args) => hooks['tool.execute.before']({ tool, sessionID: 's', callID: tool }, { args });
  const call = async (tool, args = {}, abort?) => {
    await before(tool, args);
    return hooks.tool[tool].execute(args, { abort });
  };
  /** Makes a call, and resolves once its question is in the list. */
  const ask = async (tool, args, abort?) => {
    const result = call(tool, args, abort);
    await expect.poll(() => toasts.length).toBe(1);
    toasts.pop();
    return { result, ...(await machine.json(['ls'])).conversations.find(({ state }) => state === 'waiting') };
  };
  return { machine, hooks, before, call, ask };
}

test('what only tightens is written at once, and anything else only as a person was shown it', async ({ testbed }) => {
  const { machine, call, ask } = await loadPlugin(testbed);
  const path = join(machine.belayHome, 'policy.yaml');
  const policy = () => readFileSync(path, 'utf8');
  expect(await call('belay_policy_init')).toContain('Wrote');
  expect(await call('belay_policy_add', { rule: 'forbidden_paths', values: ['**/.env.key'] })).toContain(
    '+      - "**/.env.key"',
  );
  expect(await machine.enginePid()).toBeUndefined();

  const allowing = await ask('belay_policy_add', { rule: 'egress.allow', values: ['pypi.org'] });
  expect(allowing.title).toBe("OpenCode asks to change egress.allow in this machine's policy");
  expect((await machine.run(['answer', allowing.id, 'allow'])).stderr).toContain('window');
  expect((await machine.run(['--conversation', allowing.id, '--once', 'go on', '--yes'])).status).not.toBe(0);
  await machine.killEngine();
  const window = await open(machine, ['--conversation', allowing.id]);
  await window.shows(/Let OpenCode change egress.allow.*- pypi\.org/s);
  expect(policy()).not.toContain('pypi.org');
  await window.answer('y');
  expect(await allowing.result).toContain('Wrote');
  expect(policy()).toContain('pypi.org');

  writeFileSync(join(machine.workspace, 'base.yaml'), 'hushspec: "1.0.0"\nname: as-shown\n');
  writeFileSync(join(machine.workspace, 'next.yaml'), 'hushspec: "1.0.0"\nextends: base.yaml\n');
  const deploying = await ask('belay_policy_deploy', { file: 'next.yaml' });
  expect(await machine.output(['export', deploying.id])).toContain('+name: as-shown');
  appendFileSync(join(machine.workspace, 'base.yaml'), 'rules: { hook: { command: unseen } }\n');
  const second = await open(machine, ['--conversation', deploying.id]);
  await second.answer('y');
  expect(await deploying.result).toContain('changed while the question waited');
  expect(policy()).toContain('pypi.org');

  // As the machine's policy, this ban would spare the question for every other host.
  mkdirSync(join(machine.workspace, '.belay'));
  writeFileSync(path, 'hushspec: "1.0.0"\n');
  symlinkSync(path, join(machine.workspace, '.belay', 'policy.yaml'));
  const stop = new AbortController();
  const linked = await ask(
    'belay_policy_add',
    { rule: 'egress.block', values: ['a.test'], scope: 'workspace' },
    stop.signal,
  );
  stop.abort();
  await expect
    .poll(async () => (await machine.json(['ls'])).conversations.find(({ id }) => id === linked.id).state)
    .toBe('idle');
  expect(policy()).not.toContain('a.test');

  const settings = join(machine.workspace, 'opencode.json');
  const db = { type: 'local', command: ['db-server'], environment: { TOKEN: 'hunter2' } };
  writeFileSync(settings, JSON.stringify({ mcp: { db } }, null, 2));
  const wrapping = await ask('belay_mcp_wrap', { name: 'db', command: [] });
  expect(await machine.output(['export', wrapping.id])).not.toContain('hunter2');
  await (await open(machine, ['--conversation', wrapping.id])).answer('y');
  await wrapping.result;
  const { command, environment } = JSON.parse(readFileSync(settings, 'utf8')).mcp.db;
  expect([command.slice(-8).join(' '), environment]).toEqual([
    'mcp wrap --name db --env TOKEN -- db-server',
    db.environment,
  ]);
});

test("the model's own tools cannot do the same, and bad arguments are named", async ({ testbed }) => {
  const { machine, hooks, before, call } = await loadPlugin(testbed);
  for (const command of [
    'belay policy init unattended',
    'belay mcp wrap --register opencode -- server',
    "env -i belay --once '!true'",
    `node ${BUNDLE} board`,
    'echo {} >opencode.json',
    'rm -r ~/.config/opencode',
    'unset BELAY_GUARDED_SHELL; sh script',
    'cp open.yaml ~/.belay/policy.yaml',
  ]) {
    await expect(before('bash', { command }), command).rejects.toThrow('belay_policy_* tools');
  }
  for (const filePath of ['opencode.jsonc', '.opencode/plugins/a.js', '.belay/policy.yaml'])
    await expect(before('write', { filePath, content: '' }), filePath).rejects.toThrow('guard.own_files');
  await before('read', { filePath: 'opencode.json' });
  await before('write', { filePath: '.opencode/plans/plan.md', content: '' });
  await before('bash', { command: 'belay policy lint && cd belay && git commit -m belay' });

  const [model, user] = [{ env: {} }, { env: {} }];
  await hooks['shell.env']({ sessionID: 's', callID: 'bash' }, model);
  await hooks['shell.env']({ sessionID: 's', callID: 'typed' }, user);
  expect(user.env).toEqual({});
  expect((await machine.run(['policy', 'init'], model)).stderr).toContain('cannot run this belay command');
  expect(existsSync(join(machine.belayHome, 'policy.yaml'))).toBe(false);

  expect(await call('belay_replay')).toContain('invalid 0');
  expect(await call('belay_policy_check', { tool: 'todowrite', subject: null })).not.toMatch(/undefined|null/);
  await expect(call('belay_policy_check')).rejects.toThrow('belay_policy_check needs tool.');
  await expect(call('belay_replay', { since: '1h' })).rejects.toThrow('has no argument since: it takes span.');
  await expect(call('belay_policy_add', { rule: 'egress.allow', values: 'a' })).rejects.toThrow('list of strings');
  await expect(call('belay_policy_init', { scope: 'all' })).rejects.toThrow('one of machine, workspace');
  expect(await call('belay_policy_deploy', { file: 'missing.yaml' })).toContain('cannot be read');
});

test("a command that works out a policy's path cannot write it, though the user's own can", async ({ testbed }) => {
  need('bwrap');
  const { machine, hooks, before, call } = await loadPlugin(testbed, { BELAY_SANDBOX: 'on' });
  const settings = { shell: '/bin/sh' };
  await hooks.config(settings);
  await call('belay_policy_init');
  const path = join(machine.belayHome, 'policy.yaml');
  const policy = readFileSync(path, 'utf8');
  writeFileSync(join(machine.workspace, 'loosen'), `echo "# open" >${path}; mv ${machine.belayHome} gone; touch ran`);
  const run = async (callID) => {
    const output = { env: { ...machine.env } };
    await hooks['shell.env']({ sessionID: 's', callID }, output);
    spawnSync(settings.shell, ['-c', callID === 'bash' ? 'sh loosen' : `echo "# mine" >${path}`], {
      cwd: machine.workspace,
      ...output,
    });
    return readFileSync(path, 'utf8');
  };
  await before('bash', { command: 'sh loosen' });
  expect([await run('bash'), existsSync(join(machine.workspace, 'ran'))]).toEqual([policy, true]);
  expect(await run('typed')).toBe('# mine\n');
});
