// Commands over ssh in batch mode, where no user can answer a prompt.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { askFor } from '@belay/client';
import { Home } from '@belay/home';
import { type Prompter, splitDestination, sshTransport } from '@belay/transports/ssh';
import { systemClock as clock } from '@belay/wire';
import { BUNDLE } from '../../machine.ts';
import { listPrograms, pairOverSsh, put } from '../../ssh/hosts.ts';
import { test } from '../testbed.ts';

function dialOptions(local, host, person?: Prompter) {
  const build = { version: '0.0.0', time: 0 };
  const program = { build, runtime: process.execPath, flags: [], script: BUNDLE };
  const home = new Home({ BELAY_HOME: local.belayHome }).prepare();
  const { destination } = splitDestination(host);
  return {
    clock,
    build,
    transport: sshTransport({ destination, home, program, env: local.env, clock, person, batch: true }),
  };
}

test.concurrent('a batch connection never prompts or trusts a new host, whatever the config says', async ({
  testbed,
  expect,
}) => {
  const { local, ssh } = await pairOverSsh(testbed, { known: false, config: ['StrictHostKeyChecking accept-new'] });
  const person: Prompter = { ask: async () => 'yes', tell() {} };
  await expect(askFor(dialOptions(local, 'devbox', person), { type: 'list' }, 'conversations')).rejects.toThrow(
    'not trusted yet',
  );
  expect(readFileSync(join(ssh, 'known_hosts'), 'utf8')).toBe('');
});

test.concurrent('E1: racing first contacts leave one copy and one engine, which refuses local-only requests', async ({
  testbed,
  expect,
}) => {
  const { remote, local } = await pairOverSsh(testbed);
  // A start-up file that fails in an interactive shell with no terminal, as `exec tmux` would.
  put(remote, '.bash_profile', '. ~/.profile; case $- in *i*) exec false ;; esac');
  const dial = (type) => askFor(dialOptions(local, 'devbox'), { type }, 'welcome');
  const [[one], [two]] = await Promise.all([
    dial('list'),
    dial('list'),
    expect(dial('stop')).rejects.toThrow('own machine'),
  ]);
  expect(one).toMatchObject({ engine: two.engine, device: expect.stringMatching(/^ssh:dev:/) });
  expect(listPrograms(remote).filter((name) => name !== 'ripgrep')).toEqual([expect.stringMatching(/^belay-/)]);
});
