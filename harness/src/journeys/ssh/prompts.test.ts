// The prompts that ssh shows before a window opens: host keys, passwords, codes and passphrases.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { HOST, listProcesses, listPrograms, pairOverSsh } from '../../ssh/hosts.ts';
import { CODE, PASSWORD, startPasswordServer } from '../../ssh/password-server.ts';
import { configureClient } from '../../ssh/sshd.ts';
import { CONNECTED, talk, test } from '../testbed.ts';

async function reply(window, prompt, answer) {
  await window.shows(prompt);
  window.type(`${answer}\r`);
}

const PASSWORD_PROMPT = /password:\s*$/;
const CODE_PROMPT = /Verification code:\s*$/;

test.concurrent.for(['ssh', 'ssh2'])(
  'with %s, a new host key, password and code are prompted for, and reconnect prompts leave the screen intact',
  async (client, { testbed, expect }) => {
    const remote = testbed.machine();
    const host = testbed.own(await startPasswordServer(remote, { secondFactor: true }));
    const local = testbed.device();
    configureClient(local, { ...host, known: false });
    if (client === 'ssh2') local.env.PATH = local.workspace;
    const window = local.window(['--host', client === 'ssh' ? 'devbox' : `ssh://dev@127.0.0.1:${host.port}`]);
    await reply(window, /SHA256:.*\(yes\/no.*\?\s*$/s, 'yes');
    await reply(window, PASSWORD_PROMPT, 'wrong');
    await reply(window, /try again\.\n.*password:\s*$/, PASSWORD);
    await reply(window, CODE_PROMPT, CODE);
    await window.shows(CONNECTED);
    await talk(window, 'hello');
    window.type('half a thought');
    await window.shows('› half a thought');
    const screen = () => window.text.replace(CONNECTED, '');
    const before = screen();

    host.drop();
    await reply(window, PASSWORD_PROMPT, PASSWORD);
    await reply(window, CODE_PROMPT, CODE);
    await window.shows(CONNECTED);
    await expect.poll(screen).toBe(before);

    host.drop();
    await window.shows(PASSWORD_PROMPT);
    window.type('\x03');
    expect(await window.exited).toBe(1);
    expect(window.text).toContain('was cancelled');
    expect(host.heard).toEqual(['wrong', PASSWORD, CODE, PASSWORD, CODE]);
    expect(window.raw).not.toMatch(new RegExp(`${PASSWORD}|${CODE}`));
    expect(readFileSync(join(local.home, '.ssh', 'known_hosts'), 'utf8')).toContain(host.hostKey);
    await expect.poll(() => listProcesses(local)).toEqual([]);
  },
);

test.concurrent('an interrupted install leaves no files, and works the next time', async ({ testbed, expect }) => {
  const remote = testbed.machine();
  const host = testbed.own(await startPasswordServer(remote));
  const local = testbed.device();
  configureClient(local, host);
  const ls = async () => {
    const window = local.window(['ls', ...HOST]);
    await reply(window, PASSWORD_PROMPT, PASSWORD);
    return { status: await window.exited, text: window.text };
  };
  host.cutAfter = 200_000;
  expect(await ls()).toMatchObject({ status: 1, text: expect.stringContaining('ssh cannot reach devbox') });
  await expect.poll(() => listPrograms(remote)).toEqual([]);
  host.cutAfter = undefined;
  expect(await ls()).toMatchObject({
    status: 0,
    text: expect.stringMatching(/password:\s+There are no conversations/),
  });
});

test.concurrent('on Deno with no ssh: hashed hosts and passphrases work, and a changed key is refused', async ({
  testbed,
  expect,
}) => {
  const { local, sshd, ssh } = await pairOverSsh(testbed, { runtime: 'deno' });
  const knownHosts = join(ssh, 'known_hosts');
  execFileSync('ssh-keygen', ['-H', '-f', knownHosts], { stdio: 'ignore' });
  execFileSync('ssh-keygen', ['-p', '-a', '1', '-N', 'a phrase', '-f', join(ssh, 'id_ed25519')]);
  const host = ['--host', `ssh://${userInfo().username}@127.0.0.1:${sshd.port}`];
  const withSsh = local.window([...HOST, '--once', 'one']);
  await reply(withSsh, 'Enter passphrase', 'a phrase');
  await withSsh.shows('Noted.');

  local.env.PATH = local.workspace;
  const without = local.window([...host, '--once', 'two']);
  await reply(without, 'Enter passphrase', 'a phrase');
  await without.shows('Noted.');
  expect(await without.exited).toBe(0);

  const otherKey = readFileSync(join(ssh, 'id_ed25519.pub'), 'utf8').trim();
  writeFileSync(knownHosts, readFileSync(knownHosts, 'utf8').replace(sshd.hostKey, otherKey));
  const changed = await local.run(['ls', ...host]);
  expect(changed).toMatchObject({ status: 1, stderr: expect.stringMatching(/^The host key .* has changed.*:1\.\n$/) });
});
