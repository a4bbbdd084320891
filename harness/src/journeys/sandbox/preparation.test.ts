// The sandbox is opened and the workspace recorded while the model thinks.
import { execFileSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAUSE } from '../../pausing-proxy.ts';
import { until } from '../../until.ts';
import { bash, open, test } from '../testbed.ts';
import { put, sandboxed } from './fixtures.ts';

const listSandboxes = (engine) =>
  execFileSync('ps', ['-A', '-o', 'ppid=,comm=,pid='], { encoding: 'utf8' })
    .split('\n')
    .filter((row) => new RegExp(`^ *${engine} +bwrap `).test(row));

test('W2: a turn prepares for its command while the model thinks, and what is saved meanwhile stays yours', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed, { mine: 'old', theirs: 'old' });
  const read = (name) => readFileSync(join(machine.workspace, name), 'utf8');
  const window = await open(machine);
  const engine = await machine.enginePid();

  await window.send('a story');
  await until(() => listSandboxes(engine).length > 0);
  await until(() => globSync(join(machine.belayHome, 'checkpoints/*/files')).length > 0);
  window.type('\x1b');
  await window.shows('Stopped.');
  await until(() => listSandboxes(engine).length === 0);

  testbed.model.script('change it', [{ text: `Well${PAUSE}.`, ...bash('printf new >theirs') }, { text: 'Changed.' }]);
  await window.send('change it');
  const opened = await until(() => listSandboxes(engine)[0]);
  put(machine.workspace, { mine: 'new' });
  testbed.gate.open();
  await window.shows('Changed.');
  expect([read('theirs'), listSandboxes(engine)]).toEqual(['new', [opened]]);
  await window.send('/undo');
  await window.answer('y');
  await window.shows('Restored');
  expect([read('mine'), read('theirs')]).toEqual(['new', 'old']);
});
