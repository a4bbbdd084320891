// Notes to a machine that is reached over ssh.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { startSshd } from '../../ssh/sshd.ts';
import { until } from '../../until.ts';
import { test } from '../stage.ts';

describe.concurrent('belay link over ssh', () => {
  test('a mistyped peer can be corrected, and a reply to the name shown reaches the sender', async ({ stage }) => {
    const [far, near] = [stage.device(), stage.device()];
    stage.own(await startSshd(far)).admit(near);
    const { id } = await near.json(['link', 'send', 'devbx', '--queue-only'], { input: 'Build it.' });

    expect(await near.json(['link', 'retry', id, '--to', 'devbox'])).toMatchObject({ id, state: 'delivered' });
    const [note] = (await far.json(['link', 'inbox'])).notes;
    expect(note).toMatchObject({ id, from: expect.stringMatching(/^@/), authenticated_as: 'ssh account dev' });

    await far.json(['link', 'send', note.from, '--reply-to', id], { input: 'Built.' });
    const { notes } = await near.json(['link', 'inbox', '--from', 'devbox', '--wait', '--unread']);
    expect(notes).toMatchObject([{ from: 'devbox', reply_to: id, text: 'Built.' }]);
    expect(await until(async () => (await far.json(['link', 'outbox'])).notes[0].receipt)).toEqual(notes[0].receipt);

    await far.json(['link', 'send', note.from], { input: 'And tested.' });
    await near.run(['ls', '--host', 'devbox']);
    expect((await near.json(['link', 'inbox'])).notes).toMatchObject([{ text: 'And tested.' }, { text: 'Built.' }]);
  });

  test('a send tries once, never prompts and adds no host key, whatever the config says', async ({ stage }) => {
    const [far, near] = [stage.device(), stage.device()];
    const sshd = stage.own(await startSshd(far));
    const ssh = sshd.admit(near, { known: false, config: ['StrictHostKeyChecking accept-new'] });

    const window = near.window(['link', 'send', 'devbox']);
    await window.shows('Ctrl-D');
    window.type('Hello.\r\x04');
    await window.shows(/host key of devbox is not trusted yet/);
    expect([readFileSync(join(ssh, 'known_hosts'), 'utf8'), sshd.connections]).toEqual(['', 1]);

    sshd.admit(near, { alias: 'known' });
    rmSync(join(ssh, 'id_ed25519'));
    const refused = await near.run(['link', 'retry', '--all']);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('could not log in') });
    expect((await near.json(['link', 'outbox'])).notes).toMatchObject([{ text: 'Hello.\n', state: 'failed' }]);
  });
});
