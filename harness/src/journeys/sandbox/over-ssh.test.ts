// The sandbox on a machine that got belay from the ssh bootstrap.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listPrograms } from '../../ssh/hosts.ts';
import { startSshd } from '../../ssh/sshd.ts';
import { test } from '../testbed.ts';
import { listResults, put, sandboxed, scriptCalls } from './fixtures.ts';

test('X1: over ssh, a command runs in the sandbox with no question', async ({ testbed, expect }) => {
  const remote = sandboxed(testbed);
  put(remote.home, { 'diary.txt': 'Private.\n' });
  const local = testbed.device();
  testbed.own(await startSshd(remote)).admit(local);
  const host = ['--host', 'devbox:app'];
  const message = scriptCalls(testbed, ['cat README.md >copy.txt', `cat ${remote.home}/diary.txt`, 'touch ~/left.txt']);

  const outcome = await local.run([...host, '--once', message]);

  expect(outcome).toMatchObject({ status: 0, stdout: 'Finished.\n' });
  expect(outcome.stderr).toContain('Copying belay to devbox');
  expect(listPrograms(remote)).toContainEqual(expect.stringMatching(/^belay-/));
  expect(readFileSync(join(remote.workspace, 'copy.txt'), 'utf8')).toBe('Hello.\n');
  expect(listResults(testbed, message)[1]).toContain('diary.txt: No such file');
  expect(existsSync(join(remote.home, 'left.txt'))).toBe(false);
  const { entries } = await local.json(['export', ...host]);
  const statuses = entries.filter(({ kind }) => kind === 'result').map(({ status }) => status);
  expect(statuses).toEqual(['ok', 'failed', 'ok']);
  expect(entries.filter(({ kind }) => kind === 'question')).toEqual([]);
});
