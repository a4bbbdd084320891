// Reaching a host over ssh through jump hosts.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pairOverSsh } from '../../ssh/hosts.ts';
import { startSshd } from '../../ssh/sshd.ts';
import { test } from '../testbed.ts';

test('a note goes through a chain of jump hosts, and adds none to known_hosts', async ({ testbed, expect }) => {
  const { remote, local, ssh } = await pairOverSsh(testbed, { config: ['ProxyJump middle,inner'] });
  const [gate, outer] = [
    testbed.own(await startSshd(testbed.device())),
    testbed.own(await startSshd(testbed.device())),
  ];
  const lax = 'StrictHostKeyChecking accept-new';
  gate.admit(local, { alias: 'inner' });
  gate.admit(local, { alias: 'middle', config: ['ProxyJump outer'] });
  outer.admit(local, { alias: 'outer', known: false, config: [lax] });
  const knownHosts = join(ssh, 'known_hosts');
  const known = readFileSync(knownHosts, 'utf8');

  const { stderr } = await local.run(['link', 'send', 'devbox'], { input: 'hello' });
  expect([stderr, readFileSync(knownHosts, 'utf8')]).toEqual([expect.stringContaining('not trusted yet'), known]);

  writeFileSync(knownHosts, `${known}[127.0.0.1]:${outer.port} ${outer.hostKey}\n`);
  expect((await local.run(['link', 'retry', '--all'])).status).toBe(0);
  expect((await remote.run(['link', 'inbox'])).stdout).toContain('hello');
  expect(gate.connections).toBe(2);
});
