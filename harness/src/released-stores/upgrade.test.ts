// This build opens the stores that each earlier release wrote, and continues the work left in them.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { bash, open, test } from '../journeys/stage.ts';
import { startTestRelay } from '../relays.ts';
import { ARCHIVES, CONTENTS, type Facts } from './contents.ts';

const archives = readdirSync(ARCHIVES).filter((name) => name.endsWith('.tar.gz'));

test.for(archives)('E2: the stores in %s open with nothing lost', async (archive, { stage, expect }) => {
  const [far, near] = [stage.machine(), stage.device()];
  execFileSync('tar', ['-xzf', join(ARCHIVES, archive), '--no-same-owner', '-C', far.root]);
  renameSync(join(far.root, 'engine'), far.belayHome);
  renameSync(join(far.root, 'device'), near.belayHome);
  const { name, conversation, entries }: Facts = JSON.parse(readFileSync(join(far.root, 'facts.json'), 'utf8'));
  const relay = stage.own(await startTestRelay('node'));
  const at = ['--at', name, '--relay', relay.url];
  stage.model.script('now ask', [bash(CONTENTS.asked), { text: 'Left alone.' }]);

  const remote = near.window([...at, '--conversation', conversation]);
  for (const offline of ['The long reply ends.', 'waiting to send', CONTENTS.unsent, `› ${CONTENTS.deviceDraft}`]) {
    await remote.shows(offline);
  }

  const [exported, local] = await Promise.all([
    far.json(['export', conversation]),
    open(far, ['--conversation', conversation]),
  ]);
  expect(exported.entries).toMatchObject(entries);
  expect(exported.entries[0].body.text).toBe(CONTENTS.longMessage);
  expect(exported.entries.map(({ kind, text }) => (kind === 'reply' ? text : '')).join('')).toBe(CONTENTS.longReply);
  for (const shown of [CONTENTS.asked, CONTENTS.queued, `› ${CONTENTS.engineDraft}`]) await local.shows(shown);

  expect(await far.serve(relay.url)).toMatchObject({ name });
  await local.shows(CONTENTS.unsent);
  await remote.shows('press a key');
  remote.type('n');
  await expect.poll(() => stage.prompts()).toEqual([CONTENTS.queued, expect.stringContaining(CONTENTS.unsent)]);

  const attachments = join(far.belayHome, 'conversations', conversation, 'attachments');
  const landed = readdirSync(attachments).map((file) => readFileSync(join(attachments, file), 'utf8'));
  expect(landed.sort()).toEqual([CONTENTS.sentFile, CONTENTS.unsentFile]);
  expect(await near.run(['link', 'retry', '--all'])).toMatchObject({ status: 0 });
  const [inbox, replay] = await Promise.all([far.run(['link', 'inbox']), far.run(['replay'])]);
  expect(inbox.stdout).toMatch(new RegExp(`${CONTENTS.waitingNote}.*${CONTENTS.deliveredNote}`, 's'));
  expect(replay).toMatchObject({ status: 0, stdout: expect.stringContaining('verified 2/2') });
  expect(readFileSync(join(far.belayHome, 'engine.log'), 'utf8')).toBe('');
});
