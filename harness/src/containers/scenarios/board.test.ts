// Three tasks on two machines, one behind the relay and one reached by ssh, followed from one board.
import { expect, test } from 'vitest';
import { PAUSE } from '../../pausing-proxy.ts';
import { pairedHosts } from '../cluster.ts';
import { Engine } from '../engine.ts';
import { cut, openPort } from '../firewall.ts';
import { allowLogin } from '../ssh.ts';

const MAKE_REPOSITORY = `git init -q -b main; echo '# App' >README.md; git add .
  git -c user.name=dev -c user.email=dev@example.com commit -qm Start`;

const write = (path, content) => ({ tool: 'write', args: { path, content } });

test('M1: a board follows tasks on two machines through an outage, and their results are applied', async () => {
  const { cluster, engine: tower, relay, surface, name } = await pairedHosts();
  const devbox = await cluster.add('engine', { name: 'devbox' }).then(Engine.start);
  const command = 'echo ran >>runs.txt';
  await Promise.all([
    openPort(devbox.host, 22),
    allowLogin(surface, devbox.host),
    tower.host.run(MAKE_REPOSITORY),
    devbox.host.run(MAKE_REPOSITORY),
    tower.model.script('add notes', [
      { text: `Writing${PAUSE}.`, calls: [write('notes.txt', 'notes\n')] },
      { text: 'Added.' },
    ]),
    tower.model.script('try an idea', [{ calls: [write('idea.txt', 'idea\n')] }, { text: 'Tried.' }]),
    devbox.model.script('run the build', [{ calls: [{ tool: 'bash', args: { command } }] }, { text: 'Built.' }]),
  ]);
  await surface.run(`ssh -o StrictHostKeyChecking=accept-new devbox true; belay machines rename ${name} tower`);
  const [byRelay, bySsh] = ['--at tower', '--host devbox:app'];
  const start = async (task, where) => (await surface.run(`belay start '${task}' --worktree ${where}`)).trim();
  const notes = await start('add notes', byRelay);
  await start('try an idea', byRelay);
  const build = await start('run the build', bySsh);

  const board = await surface.window('belay board');
  await board.shows(
    /▸ waiting +run the build +devbox:app.* done +try an idea +tower:app.* running +add notes +tower:app/s,
  );

  const outage = await cut(surface, relay.host);
  await board.shows(/was running +add notes.*tower: last known/s);
  await board.press('Tab');
  await board.shows(command);
  await board.allow();
  await board.shows('Built.');
  await board.press('Escape');
  await tower.model.resume();
  await tower.host.run(`belay wait ${notes}`);
  expect(await board.shows('ctrl-n new task')).toMatch(/was running +add notes/);
  await outage.heal();
  await board.shows(/idle +add notes +tower:app.*\n +Added\. +\+1 −0/);
  await board.loses('last known');

  const changes = () => Promise.all([tower, devbox].map(({ host }) => host.run('git status --short')));
  expect(await changes()).toEqual(['', '']);
  await surface.run(`belay apply ${notes} --yes --there ${byRelay}; belay apply ${build} --yes --there ${bySsh}`);
  expect(await changes()).toEqual(['?? notes.txt\n', '?? runs.txt\n']);
  expect(await tower.host.read('notes.txt')).toBe('notes\n');
  expect(await devbox.host.read('runs.txt')).toBe('ran\n');
});
