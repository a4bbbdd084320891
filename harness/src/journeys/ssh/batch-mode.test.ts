// Commands over ssh in batch mode, where no user can answer a prompt.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { askFor } from '@belay/client';
import { Home } from '@belay/home';
import { type Person, splitDestination, sshTransport } from '@belay/transports/ssh';
import { systemClock as clock } from '@belay/wire';
import { BUNDLE } from '../../machine.ts';
import { listPrograms, pairOverSsh, put } from '../../ssh/hosts.ts';
import { test } from '../stage.ts';

function reach(near, host, person?: Person) {
  const build = { version: '0.0.0', time: 0 };
  const program = { build, runtime: process.execPath, flags: [], script: BUNDLE };
  const home = new Home({ BELAY_HOME: near.belayHome }).prepare();
  const { destination } = splitDestination(host);
  return {
    clock,
    build,
    transport: sshTransport({ destination, home, program, env: near.env, clock, person, batch: true }),
  };
}

test.concurrent('a batch connection never prompts or trusts a new host, whatever the config says', async ({
  stage,
  expect,
}) => {
  const { near, ssh } = await pairOverSsh(stage, { known: false, config: ['StrictHostKeyChecking accept-new'] });
  const person: Person = { ask: async () => 'yes', tell() {} };
  await expect(askFor(reach(near, 'devbox', person), { type: 'list' }, 'conversations')).rejects.toThrow(
    'not trusted yet',
  );
  expect(readFileSync(join(ssh, 'known_hosts'), 'utf8')).toBe('');
});

test.concurrent('E1: racing first contacts leave one copy and one engine, which refuses local-only requests', async ({
  stage,
  expect,
}) => {
  const { far, near } = await pairOverSsh(stage);
  // A start-up file that fails in an interactive shell with no terminal, as `exec tmux` would.
  put(far, '.bash_profile', '. ~/.profile; case $- in *i*) exec false ;; esac');
  const dial = (type) => askFor(reach(near, 'devbox'), { type }, 'welcome');
  const [[one], [two]] = await Promise.all([
    dial('list'),
    dial('list'),
    expect(dial('stop')).rejects.toThrow('own machine'),
  ]);
  expect(one).toMatchObject({ engine: two.engine, device: expect.stringMatching(/^ssh:dev:/) });
  expect(listPrograms(far).filter((name) => name !== 'ripgrep')).toEqual([expect.stringMatching(/^belay-/)]);
});
