// Applying the changes of a conversation on another machine to the checkout on this device (M3).
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSshd } from '../../ssh/sshd.ts';
import { git, put, sandboxed, scriptCalls } from '../sandbox/fixtures.ts';
import { open, STORY, test } from '../testbed.ts';
import { read, runTask } from '../worktrees/fixtures.ts';

test('M3: changes are applied on this device, by ssh and by relay, from the shell and from a window', async ({
  testbed,
  expect,
}) => {
  const remote = sandboxed(testbed);
  const { local, at } = await testbed.pair({ remote, local: testbed.machine() });
  testbed.own(await startSshd(remote)).admit(local);
  const host = ['--host', 'devbox:app'];
  const id = await runTask(testbed, local, ['echo Goodbye. >README.md'], ...host);
  const tree = `${remote.workspace}-task-1`;
  const image = randomBytes(2 ** 21);
  writeFileSync(join(tree, 'image'), image);
  put(tree, { 'odd\x1b[2Jname': 'odd\n' });
  expect((await local.run(['apply', id, ...host])).stderr).toContain('is not in a git checkout');
  git(local, 'clone', '-q', remote.workspace, '.');

  const unanswered = await local.run(['apply', id, ...host]);
  expect(unanswered).toMatchObject({ status: 3, stdout: expect.stringContaining('+Goodbye.') });
  expect(unanswered.stderr).toMatch(/Apply 3 files to .*checkout on this device, and nothing on devbox/);
  expect(unanswered.stdout + unanswered.stderr).not.toContain('\x1b');
  expect(git(local, 'status', '-s')).toBe('');
  await local.output(['apply', id.slice(0, 6), '--yes', ...at]);
  expect(readFileSync(join(local.workspace, 'image')).equals(image)).toBe(true);
  expect((await local.run(['apply', id, ...host])).stderr).toContain('nothing to apply');
  await local.output(['apply', id.slice(0, 8), '--undo', '--yes', ...host]);
  expect([git(local, 'status', '-s'), git(remote, 'status', '-s')]).toEqual(['', '']);

  put(tree, { '.envrc': 'export A=1\n' });
  const guarded = await local.run(['apply', id, '--yes', ...at]);
  expect([guarded.status, guarded.stderr]).toEqual([3, expect.stringMatching(/\.envrc.*--yes does not cover/s)]);
  const window = await open(local, ['--conversation', id, ...at], { columns: 240 });
  await window.send('/apply');
  await window.shows(/\+Goodbye\..*checkout on this device.*\[y\/N\]/s);
  window.type('y\r');
  await window.shows(`Applied 4 files to ${local.workspace}`);
  expect([read(local.workspace, 'README.md'), git(remote, 'status', '-s')]).toEqual(['Goodbye.\n', '']);
  await window.send('/apply --there');
  await window.shows(/This changes the main checkout on /);
  await window.answer('y');
  await window.shows(`Applied 4 files to ${remote.workspace}`);

  await window.send('a story');
  await window.shows(STORY.start);
  expect((await local.run(['apply', id, ...host])).stderr).toContain('still has a turn');
});

test('M3: after a move, the laptop gets just the new changes, on top of its uncommitted work', async ({
  testbed,
  expect,
}) => {
  const laptop = sandboxed(testbed);
  const devbox = testbed.machine();
  const { at, name } = await testbed.pair({ remote: devbox, local: laptop });
  put(laptop.workspace, { 'README.md': 'Edited by hand.\n', notes: 'untouched\n' });
  const { conversation: id } = await laptop.json(['--once', scriptCalls(testbed, ['echo begun >plan'])]);
  await laptop.output(['move', id, '--to-at', name, '--yes']);
  const finish = scriptCalls(testbed, ['echo finished >plan; echo Edited there. >>README.md']);
  await laptop.output(['--conversation', id, '--once', finish, '--yes', ...at]);

  const patch = await laptop.output(['diff', id, ...at]);
  expect(patch.match(/^[-+]\w.*/gm)).toEqual(['+Edited there.', '-begun', '+finished']);
  const applied = await laptop.run(['apply', id, '--yes']);
  expect([applied.status, applied.stderr]).toEqual([0, expect.stringContaining('Applied 2 files')]);
  expect(['README.md', 'plan', 'notes'].map((file) => read(laptop.workspace, file))).toEqual([
    'Edited by hand.\nEdited there.\n',
    'finished\n',
    'untouched\n',
  ]);
  await laptop.output(['apply', id, '--undo', '--yes']);
  expect(read(laptop.workspace, 'plan')).toBe('begun\n');
});
