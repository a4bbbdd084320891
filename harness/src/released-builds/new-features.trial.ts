// Features that one side lacks either work, or are refused with advice to update.
import { execFileSync } from 'node:child_process';
import { plan } from '../journeys/control/fixtures.ts';
import { open, test } from '../journeys/testbed.ts';
import { BUNDLES, pairMix } from './mixed-builds.ts';

const UPDATE_THERE = /update (it|belay)\s+(there|on\s+(its|that|the\s+engine's)\s+machine|on\s+both\s+sides)/;
const MIX = { window: 'new', relay: 'old', engine: 'old' } as const;

test('E5: a new command works with an old engine, or says to update it', async ({ testbed, expect }) => {
  const { remote, local, at } = await pairMix(testbed, MIX);
  for (const { workspace } of [remote, local]) execFileSync('git', ['init', '--quiet'], { cwd: workspace });
  const id = (await local.output(['start', 'tally', ...at])).trim();
  await expect.poll(() => local.output(['board', ...at])).toMatch(/waiting .*tally/);
  await local.output(['answer', id, 'allow', ...at]);
  expect(await local.output(['wait', id, '--events', ...at])).toContain('Tallied.');

  const refused = `wait ID, diff ID, apply ID --yes, apply ID --there --yes, share ID, move ID --to-here, grants, status,
    doctor, replay, mcp list, login anthropic, import --agent claude, forward 45871, start x --worktree,
    start x --mode plan, start x --thinking high, --once x --worktree, --once x --mode plan`;
  for (const line of refused.split(/,\s+/)) {
    const outcome = await local.run([...line.replace('ID', id).split(' '), ...at]);
    expect.soft(outcome, line).toMatchObject({ status: 1, stderr: expect.stringMatching(UPDATE_THERE) });
  }
  expect(testbed.prompts()).toEqual(['tally']);
});

test('E5: a new slash command says to update an old engine', async ({ testbed, expect }) => {
  const { local, at } = await pairMix(testbed, MIX);
  const refused = `/ports, /ports open, /jobs, /grants, /add-dir /tmp, /thinking high, /mode plan, /context, /mcp,
    /share yes, /rewind, /move here, /new --worktree, /apply --there`;
  for (const command of refused.split(/,\s+/)) {
    const window = await open(local, [...at, '--new']);
    await window.send(command);
    await window.shows(UPDATE_THERE);
    await window.kill();
  }
  expect(testbed.prompts()).toEqual([]);
});

test('E5: beside a new engine, an old command that reads its store says to update', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  await machine.output(['--once', 'hello']);
  expect(await machine.run(['devices'], { bundle: BUNDLES.old })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('engine.db was written by a newer belay: update belay.'),
  });
  // With no engine running, the old window starts the new build's.
  await machine.output(['engine', 'stop']);
  expect(await machine.output(['--once', 'again'], { bundle: BUNDLES.old })).toContain('Noted.');
});

test("E5: an old window follows a plan and a sub-agent, and answers the sandbox's question", async ({
  testbed,
  expect,
}) => {
  const { remote, local, at } = await testbed.pair({
    remote: testbed.machine({ env: { BELAY_SANDBOX: '' } }),
    local: testbed.device({ bundle: BUNDLES.old }),
  });
  execFileSync('git', ['init', '--quiet'], { cwd: remote.workspace });
  const task = { tool: 'task', args: { title: 'Count', prompt: 'tally' } };
  const add = { tool: 'bash', args: { command: 'git add tally.txt', access: { git: true } } };
  testbed.model.script('build', [plan(0), { calls: [task] }, { calls: [add] }, plan(3), { text: 'Built.' }]);
  const window = await open(local, at);
  await window.send('build');
  await window.shows('write to .git');
  await window.answer('y');
  await window.shows('Built.');
  expect(execFileSync('git', ['ls-files'], { cwd: remote.workspace, encoding: 'utf8' })).toBe('tally.txt\n');
});
