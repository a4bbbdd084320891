// This build opens the stores that each earlier release wrote, and continues the work left in them.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { bash, open, test } from '../journeys/testbed.ts';
import { startTestRelay } from '../relays.ts';
import { ARCHIVES, CONTENTS, type Facts } from './contents.ts';
import { withHome } from './fixed-home.ts';

const archives = readdirSync(ARCHIVES).filter((name) => name.endsWith('.tar.gz'));

const factsOf = (archive: string): Facts =>
  JSON.parse(execFileSync('tar', ['-xzOf', join(ARCHIVES, archive), 'facts.json'], { encoding: 'utf8' }));

test.for(archives)('E2: the stores in %s open with nothing lost', async (archive, { testbed, expect }) => {
  const [remote, local] = [testbed.machine(), testbed.device()];
  execFileSync('tar', ['-xzf', join(ARCHIVES, archive), '--no-same-owner', '-C', remote.root]);
  renameSync(join(remote.root, 'engine'), remote.belayHome);
  renameSync(join(remote.root, 'device'), local.belayHome);
  const { name, conversation, entries } = factsOf(archive);
  const relay = testbed.own(await startTestRelay('node'));
  const at = ['--at', name, '--relay', relay.url];
  testbed.model.script('now ask', [bash(CONTENTS.asked), { text: 'Left alone.' }]);

  const remoteWindow = local.window([...at, '--conversation', conversation]);
  for (const offline of ['The long reply ends.', 'waiting to send', CONTENTS.unsent, `› ${CONTENTS.deviceDraft}`]) {
    await remoteWindow.shows(offline);
  }

  const [exported, localWindow] = await Promise.all([
    remote.json(['export', conversation]),
    open(remote, ['--conversation', conversation]),
  ]);
  expect(exported.entries).toMatchObject(entries);
  expect(exported.entries[0].body.text).toBe(CONTENTS.longMessage);
  expect(exported.entries.map(({ kind, text }) => (kind === 'reply' ? text : '')).join('')).toBe(CONTENTS.longReply);
  for (const shown of [CONTENTS.asked, CONTENTS.queued, `› ${CONTENTS.engineDraft}`]) await localWindow.shows(shown);

  expect(await remote.serve(relay.url)).toMatchObject({ name });
  await localWindow.shows(CONTENTS.unsent);
  await remoteWindow.shows('press a key');
  remoteWindow.type('n');
  await expect.poll(() => testbed.prompts()).toEqual([CONTENTS.queued, expect.stringContaining(CONTENTS.unsent)]);

  const attachments = join(remote.belayHome, 'conversations', conversation, 'attachments');
  const landed = readdirSync(attachments).map((file) => readFileSync(join(attachments, file), 'utf8'));
  expect(landed.sort()).toEqual([CONTENTS.sentFile, CONTENTS.unsentFile]);
  expect(await local.run(['link', 'retry', '--all'])).toMatchObject({ status: 0 });
  const [inbox, replay] = await Promise.all([remote.run(['link', 'inbox']), remote.run(['replay'])]);
  expect(inbox.stdout).toMatch(new RegExp(`${CONTENTS.waitingNote}.*${CONTENTS.deliveredNote}`, 's'));
  expect(replay).toMatchObject({ status: 0, stdout: expect.stringContaining('verified 2/2') });
  expect(readFileSync(join(remote.belayHome, 'engine.log'), 'utf8')).toBe('');
});

test.for(archives.filter((archive) => factsOf(archive).task))(
  'E2: the task in %s keeps its plan, sub-agent and comment, and can be reviewed and applied',
  async (archive, { testbed, expect }) => {
    const { root } = testbed.device();
    execFileSync('tar', ['-xzf', join(ARCHIVES, archive), '--no-same-owner', '-C', root, 'task']);
    const machine = testbed.machine(withHome(join(root, 'task')));
    const { conversation, transcripts } = factsOf(archive).task;

    for (const [id, entries] of Object.entries(transcripts)) {
      expect((await machine.json(['export', id])).entries).toMatchObject(entries);
    }
    await machine.output(['apply', conversation, '--yes']);
    expect(readFileSync(join(root, 'task/app/knots.txt'), 'utf8')).toBe('bowline\nhitch\n');
    const window = await open(machine, ['--conversation', conversation]);
    await window.shows(CONTENTS.planStep);
    await window.send('/diff last knots.txt');
    await window.shows(new RegExp(`\\+hitch.*${CONTENTS.comment}|${CONTENTS.comment}.*\\+hitch`, 's'));
  },
);
