// Windows that reach an engine over ssh.

import { spawn } from 'node:child_process';
import { existsSync, globSync, mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startFaultProxy } from '../../fault-proxy.ts';
import { need } from '../../programs/need.ts';
import { HOST, listProcesses, listPrograms, pairOverSsh, put } from '../../ssh/hosts.ts';
import { startSshd } from '../../ssh/sshd.ts';
import { until } from '../../until.ts';
import { newerBuild } from '../newer-build.ts';
import { bash, open, STORY, talk, test } from '../testbed.ts';

test.concurrent('E4: belay copies itself over once, through a jump host, and works in the login environment', async ({
  testbed,
  expect,
}) => {
  const config = ['ProxyJump gate', 'RemoteCommand tmux attach', 'RequestTTY force', 'ExitOnForwardFailure yes'];
  const taken = testbed.own(await startFaultProxy(testbed.model.url));
  const forward = `LocalForward ${new URL(taken.url).host} ${new URL(taken.url).host}`;
  const { remote, local } = await pairOverSsh(testbed, { config: [...config, forward], profile: false });
  const gate = testbed.own(await startSshd(testbed.device()));
  gate.admit(local, { alias: 'gate' });
  // As with nvm, the right Node is on PATH only in an interactive shell. Any other Node is too old.
  put(remote, 'managed/node', `#!/bin/sh\nSTARTED_BY=managed exec '${process.execPath}' "$@"\n`);
  put(remote, '.profile', 'printf "Welcome, with no newline"; echo noise >&2; . ~/.bashrc');
  put(
    remote,
    '.bashrc',
    `echo hello; case $- in *i*) ;; *) return ;; esac; PATH=~/managed:$PATH; export TWO="it's\ntwo"`,
  );
  const folder = `it's "my" $app`;
  put(remote, `${folder}/notes.txt`, 'a needle\n');
  const grep = { calls: [{ tool: 'grep', args: { pattern: 'needle' } }] };
  testbed.model.script('look', [grep, bash('echo "$STARTED_BY $TWO $NEAR$BELAY_MODEL" >seen'), { text: 'Seen.' }]);
  const host = ['--host', `devbox:${folder}`];

  const first = await local.run([...host, '--yes', '--once', 'look'], { env: { NEAR: 'leaked' } });
  expect(first).toMatchObject({ status: 0, stdout: 'Seen.\n' });
  expect(first.stderr).toMatch(/^Copying belay to devbox \([\d.]+ MB\)$/m);
  expect(readFileSync(join(remote.home, folder, 'seen'), 'utf8')).toBe("managed it's\ntwo \n");
  expect(gate.connections).toBe(1);
  expect(statSync(join(remote.belayHome, 'programs')).mode & 0o077).toBe(0);

  const [listed, exported] = await Promise.all([local.run(['ls', ...HOST]), local.run(['export', ...host])]);
  expect(listed).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining(join(remote.home, folder)) });
  expect(exported.stdout).toContain('notes.txt:1:a needle');
  expect((await remote.json(['ls'])).conversations).toHaveLength(1);
  await expect.poll(() => [...listProcesses(local), ...listProcesses(remote)]).toEqual([]);
});

test.concurrent.for([
  [
    'fish',
    '.config/fish/config.fish',
    'echo hi; if status is-login; set -x PATH ~/n $PATH; set -x BELAY_HOME ~/b; end',
  ],
  ['tcsh', '.login', 'echo hi\nsetenv PATH ~/n:$PATH\nsetenv BELAY_HOME ~/b\n'],
])('the login shell may be %s, and may name the BELAY_HOME', async ([shell, file, text], { testbed, expect }) => {
  const { remote, local } = await pairOverSsh(testbed, { shell, profile: false });
  put(remote, 'n/node', `#!/bin/sh\nexec '${process.execPath}' "$@"\n`);
  put(remote, 'n/rg', '');
  put(remote, file, text);
  remote.env.BELAY_HOME = join(remote.home, 'b');
  expect(await local.run([...HOST, '--once', 'hello!'])).toMatchObject({ status: 0, stdout: 'Noted.\n' });
  expect((await remote.json(['ls'])).conversations).toMatchObject([{ workspace: remote.home }]);
  expect(existsSync(remote.belayHome)).toBe(false);
});

test.concurrent('T2, E4: a window survives silence and an outage, keeps its ssh-agent, and leaves no process', async ({
  testbed,
  expect,
}) => {
  const remote = testbed.machine();
  const sshd = testbed.own(await startSshd(remote));
  const link = testbed.own(await startFaultProxy(sshd.url));
  const local = testbed.device();
  const ssh = sshd.admit(local, {
    port: Number(new URL(link.url).port),
    config: ['ForwardAgent yes', 'AddKeysToAgent yes'],
  });
  local.env.SSH_AUTH_SOCK = join(local.root, 'agent');
  const agent = spawn(need('ssh-agent'), ['-D', '-a', local.env.SSH_AUTH_SOCK], { stdio: 'ignore' });
  testbed.own({ close: () => agent.kill() });
  await until(() => existsSync(local.env.SSH_AUTH_SOCK));
  testbed.model.script('wait', [
    bash('touch began; until [ -e go ]; do sleep 0.05; done; ssh-add -L >keys'),
    { text: 'Went.' },
  ]);
  const window = await open(local, HOST);
  await window.send('wait');
  await window.answer('y');
  await until(() => existsSync(join(remote.home, 'began')));

  // The old connection stays silent, so only a new connection can recover.
  link.stall({ forget: true });
  link.heal();
  await until(() => sshd.connections === 2);
  await window.loses('reconnecting to');
  link.refuse();
  link.reset();
  await window.shows('ssh cannot reach devbox');
  const refused = link.connections;
  await until(() => link.connections > refused);
  expect(window.count('ssh cannot reach devbox')).toBe(1);
  link.heal();
  await window.loses('reconnecting to');
  // A second connection opens and closes, and its forwarded ssh-agent goes away with it.
  await local.run(['ls', ...HOST]);
  await expect.poll(() => listProcesses(remote).filter(({ line }) => line.includes('engine bridge'))).toHaveLength(1);
  put(remote, 'go', '');
  await window.shows('Went.');
  expect(readFileSync(join(remote.home, 'keys'), 'utf8')).toContain(
    readFileSync(join(ssh, 'id_ed25519.pub'), 'utf8').trim(),
  );

  // Kill the window during a connection attempt that would never end by itself.
  link.stall();
  link.reset();
  const stalled = link.connections;
  await until(() => link.connections > stalled);
  await window.kill();
  agent.kill();
  await expect.poll(() => [...listProcesses(local), ...listProcesses(remote)]).toEqual([]);
});

test.concurrent('E1, E5: over ssh a newer build replaces the engine, a crash restarts it, and a stop is final', async ({
  testbed,
  expect,
}) => {
  const { remote, local, sshd } = await pairOverSsh(testbed);
  const localWindow = await open(remote, [], { cwd: remote.home });
  const old = await remote.enginePid();
  const stale = join(remote.belayHome, 'programs', 'belay-0.0.1-stale');
  mkdirSync(stale, { recursive: true });
  utimesSync(stale, 0, 0);

  const window = await open(local, HOST, { bundle: newerBuild(local) });
  expect(await remote.enginePid()).not.toBe(old);
  expect(sshd.connections).toBe(1);
  expect(listPrograms(remote)).not.toContain('belay-0.0.1-stale');
  await talk(window, 'hello');
  await localWindow.shows('Noted.');
  await localWindow.kill();

  await window.send('story');
  await window.shows(STORY.start);
  await remote.killEngine();
  testbed.gate.open();
  await window.shows(STORY.whole);
  const { entries } = await remote.json(['export'], { cwd: remote.home });
  expect(entries[0].device.name).toMatch(/ \(ssh as dev\)$/);

  await remote.run(['engine', 'stop']);
  expect(await window.exited).toBe(1);
  expect(window.text).toContain('The engine was stopped');
  expect(await remote.enginePid()).toBeUndefined();
});

test.concurrent('each way that ssh can fail gives a single one-line error', async ({ testbed, expect }) => {
  const { remote, local, sshd, ssh } = await pairOverSsh(testbed);
  const other = testbed.own(await startSshd(testbed.device(), { shell: 'false' }));
  const shut = testbed.own(await startFaultProxy(sshd.url));
  shut.refuse();
  other.admit(local, { alias: 'nologin' });
  sshd.admit(local, { alias: 'shut', port: Number(new URL(shut.url).port) });
  sshd.admit(local, { alias: 'impostor', config: ['HostKeyAlias impostor'] });
  sshd.admit(local, { alias: 'keyless', config: ['PubkeyAuthentication no'] });
  writeFileSync(join(ssh, 'known_hosts'), `impostor ${other.hostKey}\n`, { flag: 'a' });
  put(remote, '.belay/programs', 'a file in the way');
  const refusal = async (host) => {
    const { status, stderr } = await local.run(['ls', `--host=${host}`]);
    return `${status} ${stderr.replace(/^Copying.*\n/gm, '')}`;
  };
  const cases = {
    '-oProxyCommand=x': /^2 "-oProxyCommand=x" is not an ssh destination.*\n$/,
    shut: /^1 ssh cannot reach shut \(.*\n$/,
    impostor: /^1 The host key of impostor has changed.*known_hosts:\d+\.\n$/,
    keyless: /^1 ssh could not log in to keyless \(.*Permission denied \(publickey\)\).*\n$/,
    nologin: /^1 belay could not start on nologin \(exit status 1\).*\n$/,
    devbox: /^1 belay could not be copied to .*programs on devbox \(mkdir: .*\n$/,
  };
  await Promise.all(Object.entries(cases).map(async ([host, said]) => expect(await refusal(host)).toMatch(said)));
});

test.concurrent('an install has the manual, and leaves no Node process but the engine', async ({ testbed, expect }) => {
  const { remote, local } = await pairOverSsh(testbed);
  const window = await open(local, HOST);
  const runtimes = () => listProcesses(remote).filter(({ line }) => /^\s*\d+ \S*node /.test(line));
  await expect.poll(runtimes).toEqual([]);
  const [manual] = globSync(join(remote.belayHome, 'programs/belay-*/manual'));
  const read = { calls: [{ tool: 'read', args: { path: join(manual, 'ssh.md') } }] };
  testbed.model.script('how', [read, { text: 'Like so.' }]);
  await window.send('how');
  await window.shows('Like so.');
  expect(JSON.stringify(testbed.model.requests().at(-1))).toContain('# Over ssh');
});
