// A turn that begins on the laptop ends on the machine with no inbound path, while the laptop is switched off.
import { expect, test } from 'vitest';
import { PAUSE } from '../../pausing-proxy.ts';
import { Cluster, CONNECTED } from '../cluster.ts';
import { Engine } from '../engine.ts';
import { cut } from '../firewall.ts';
import { Relay } from '../relay.ts';

const MAKE_REPOSITORY = `git init -q -b main; echo '# App' >README.md; git add .
  git -c user.name=dev -c user.email=dev@example.com commit -qm Start; echo 'an idea' >idea.txt`;

const write = (path, content) => ({ tool: 'write', args: { path, content } });

test('M2: a running turn moves, ends while the laptop is off, and its result is applied there', async () => {
  const cluster = await Cluster.open();
  const [tower, laptop, relay] = await Promise.all([
    cluster.add('engine', { name: 'tower' }).then(Engine.start),
    cluster.add('engine', { name: 'laptop' }).then(Engine.start),
    cluster.add('relay').then(Relay.start),
  ]);
  const { name, code } = await tower.serve(relay);
  const steps = [
    { calls: [write('first.txt', 'laptop\n')] },
    // The move comes during this reply, so its call is cancelled, and the model makes it again at the target.
    { text: `Starting${PAUSE}.`, calls: [write('second.txt', 'cancelled\n')] },
    { text: `Going on${PAUSE}.`, calls: [write('second.txt', 'tower\n')] },
    { text: 'Both are written.' },
  ];
  await Promise.all([
    laptop.host.run(MAKE_REPOSITORY),
    laptop.host.run(`echo ${code} | belay ls --at ${name} --relay ${relay.url}; belay machines rename ${name} tower`),
    ...[laptop, tower].map(({ model }) => model.script('write two files', steps)),
  ]);
  const window = await laptop.host.window('belay');
  await window.shows(CONNECTED);
  await window.send('write two files');
  await window.shows('Starting');
  await window.send('/move tower');
  await window.shows('Waiting for');
  await laptop.model.resume();
  await window.shows(/safe\s+to\s+close\s+the\s+lid/);
  await window.shows('Going on');

  const pid = await laptop.pid();
  const outage = await cut(laptop.host, relay.host);
  await window.kill();
  await laptop.host.kill(pid);
  const [{ id, workspace, state }] = JSON.parse(await tower.host.run('belay ls --json')).conversations;
  expect(state).toBe('running');
  await tower.model.resume();
  expect(await tower.host.run(`belay wait ${id}`)).toContain('Both are written.');
  expect(await tower.host.run(`cd ${workspace}; cat idea.txt first.txt second.txt`)).toBe('an idea\nlaptop\ntower\n');
  expect(await laptop.host.read('second.txt')).toBeUndefined();

  await outage.heal();
  await laptop.host.run(`belay apply ${id} --at tower --yes`);
  expect(await laptop.host.run('cat idea.txt first.txt second.txt')).toBe('an idea\nlaptop\ntower\n');
});
