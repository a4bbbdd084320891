// Notes to a machine that is reached over ssh.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { startSshd } from '../../ssh/sshd.ts';
import { until } from '../../until.ts';
import { test } from '../testbed.ts';

describe.concurrent('belay link over ssh', () => {
  test('a mistyped peer can be corrected, and a reply to the name shown reaches the sender', async ({ testbed }) => {
    const [remote, local] = [testbed.device(), testbed.device()];
    testbed.own(await startSshd(remote)).admit(local);
    const { id } = await local.json(['link', 'send', 'devbx', '--queue-only'], { input: 'Build it.' });

    expect(await local.json(['link', 'retry', id, '--to', 'devbox'])).toMatchObject({ id, state: 'delivered' });
    const [note] = (await remote.json(['link', 'inbox'])).notes;
    expect(note).toMatchObject({ id, from: expect.stringMatching(/^@/), authenticated_as: 'ssh account dev' });

    await remote.json(['link', 'send', note.from, '--reply-to', id], { input: 'Built.' });
    const { notes } = await local.json(['link', 'inbox', '--from', 'devbox', '--wait', '--unread']);
    expect(notes).toMatchObject([{ from: 'devbox', reply_to: id, text: 'Built.' }]);
    expect(await until(async () => (await remote.json(['link', 'outbox'])).notes[0].receipt)).toEqual(notes[0].receipt);

    await remote.json(['link', 'send', note.from], { input: 'And tested.' });
    await local.run(['ls', '--host', 'devbox']);
    expect((await local.json(['link', 'inbox'])).notes).toMatchObject([{ text: 'And tested.' }, { text: 'Built.' }]);
  });

  test('a send tries once, never prompts and adds no host key, whatever the config says', async ({ testbed }) => {
    const [remote, local] = [testbed.device(), testbed.device()];
    const sshd = testbed.own(await startSshd(remote));
    const ssh = sshd.admit(local, { known: false, config: ['StrictHostKeyChecking accept-new'] });

    const window = local.window(['link', 'send', 'devbox']);
    await window.shows('Ctrl-D');
    window.type('Hello.\r\x04');
    await window.shows(/host key of devbox is not trusted yet/);
    expect([readFileSync(join(ssh, 'known_hosts'), 'utf8'), sshd.connections]).toEqual(['', 1]);

    sshd.admit(local, { alias: 'known' });
    rmSync(join(ssh, 'id_ed25519'));
    const refused = await local.run(['link', 'retry', '--all']);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('could not log in') });
    expect((await local.json(['link', 'outbox'])).notes).toMatchObject([{ text: 'Hello.\n', state: 'failed' }]);
  });
});
