// Reaching a host over ssh through jump hosts.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pairOverSsh } from '../../ssh/hosts.ts';
import { startSshd } from '../../ssh/sshd.ts';
import { test } from '../stage.ts';

test('a note goes through a chain of jump hosts, and adds none to known_hosts', async ({ stage, expect }) => {
  const { far, near, ssh } = await pairOverSsh(stage, { config: ['ProxyJump middle,inner'] });
  const [gate, outer] = [stage.own(await startSshd(stage.device())), stage.own(await startSshd(stage.device()))];
  const lax = 'StrictHostKeyChecking accept-new';
  gate.admit(near, { alias: 'inner' });
  gate.admit(near, { alias: 'middle', config: ['ProxyJump outer'] });
  outer.admit(near, { alias: 'outer', known: false, config: [lax] });
  const knownHosts = join(ssh, 'known_hosts');
  const known = readFileSync(knownHosts, 'utf8');

  const { stderr } = await near.run(['link', 'send', 'devbox'], { input: 'hello' });
  expect([stderr, readFileSync(knownHosts, 'utf8')]).toEqual([expect.stringContaining('not trusted yet'), known]);

  writeFileSync(knownHosts, `${known}[127.0.0.1]:${outer.port} ${outer.hostKey}\n`);
  expect((await near.run(['link', 'retry', '--all'])).status).toBe(0);
  expect((await far.run(['link', 'inbox'])).stdout).toContain('hello');
  expect(gate.connections).toBe(2);
});
