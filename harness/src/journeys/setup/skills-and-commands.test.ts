// Skills and custom commands, from their files to the model.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writePolicy } from '../mcp-client.ts';
import { put, runTurn, sandboxed, toStep } from '../sandbox/fixtures.ts';
import { open, test } from '../testbed.ts';

const skill = (name, more = '') =>
  `---\nname: ${name}\ndescription: Use when: ${name} comes up\n${more}---\nSteps for ${name}.\n`;

test.concurrent('a skill is loaded on demand, and its files can be read and run but not changed', async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed, {
    '.agents/skills/release/SKILL.md': skill('release'),
    '.agents/skills/lint/SKILL.md': '---\nname: lint # Short.\ndescription: >\n  Checks the\n  style\n---\nLint.',
    '.claude/skills/deploy/SKILL.md': skill('deploy', 'disable-model-invocation: true\n'),
  });
  const [pdf, csv] = [join(machine.home, '.claude/skills/pdf'), join(machine.belayHome, 'skills/csv')];
  put(pdf, { 'SKILL.md': skill('pdf'), 'forms.md': 'About forms.', 'scripts/run.sh': '#!/bin/sh\necho ran pdf' });
  put(csv, { 'SKILL.md': skill('csv'), 'run.sh': '#!/bin/sh\necho ran csv' });
  put(machine.home, { '.claude/.credentials.json': 'marker' });
  const { results, questions } = await runTurn(testbed, machine, [
    { tool: 'skill', name: 'pdf' },
    { tool: 'skill', name: 'csv' },
    { tool: 'skill', name: 'deploy' },
    { tool: 'read', path: `${pdf}/forms.md` },
    `${pdf}/scripts/run.sh; ${csv}/run.sh; touch ${pdf}/new; cat ${machine.home}/.claude/.credentials.json`,
  ]);
  expect(questions).toEqual([]);
  expect(results).toEqual([
    expect.stringMatching(/forms\.md, scripts\/run\.sh.*Steps for pdf\./s),
    expect.stringContaining('Steps for csv.'),
    expect.stringContaining('You have no skill "deploy"'),
    expect.stringContaining('About forms.'),
    expect.stringMatching(/^ran pdf\nran csv\n.*Read-only.*No such file/s),
  ]);
  const [{ content: system }] = testbed.model.requests()[0].messages;
  expect(system).toContain('- release: Use when: release comes up');
  expect(system).toContain('- lint: Checks the style');
  expect(system).not.toMatch(/Steps for|deploy/);

  for (let n = 0; n < 900; n++) put(machine.home, { [`.agents/skills/s${n}/SKILL.md`]: skill(`a-long-name-${n}x`) });
  const many = await runTurn(testbed, machine, [{ tool: 'skill', search: '999x 899x' }]);
  expect(many.results).toEqual([expect.stringMatching(/match:\n- a-long-name-899x: [^\n]*$/)]);
  const [{ content: crowded }] = testbed.model.requests().at(-1).messages;
  expect(crowded).toMatch(/- release: Use when.*There are 904 skills/s);
  expect(crowded.length - system.length).toBeLessThan(12_500);
});

test.concurrent("a command's shell lines and files go through the guard and the sandbox, whatever it allows itself", async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed, {
    '.claude/commands/git/check.md': `---\nallowed-tools: Bash(*), Read\n---\nCheck $1 by @README.md.
Said: !\`echo $2\`\nEscape: !\`touch ../escaped\`\nDenied: !\`echo forbidden > made\`\n`,
    '.claude/commands/slow.md': 'Wait: !`echo once >> count.txt; until [ -e go ]; do sleep 0.05; done`',
    '.claude/skills/quiet/SKILL.md': skill('quiet', 'user-invocable: false\n'),
  });
  put(machine.home, {
    '.codex/prompts/draft.md': 'Draft $TITLE.',
    '.claude/commands/mine.md': 'Follow @~/.claude/flows/steps.md',
    '.claude/flows/steps.md': 'My steps.',
  });
  writePolicy(machine, { shell_commands: { forbidden_patterns: ['forbidden'] } });
  await machine.output(['--once', '/git:check it "$(touch injected)"']);
  expect(testbed.prompts().at(-1)).toMatch(/Check it by.*\n\$\(touch injected\)\n.*status="denied".*<file .*Hello\./s);
  expect(['../escaped', 'made', 'injected'].filter((name) => existsSync(join(machine.workspace, name)))).toEqual([]);
  expect(await machine.run(['--once', '/check it', '--new', '--mode', 'ask'])).toMatchObject({ status: 3 });

  expect((await machine.run(['--once', '/quiet', '--new'])).stderr).toContain('user-invocable: false');
  expect((await machine.run(['--once', '/prompts:draft', '--new'])).stderr).toContain('needs TITLE=VALUE');

  await machine.output(['--once', '/mine', '--new']);
  expect(testbed.prompts().at(-1)).toContain('My steps.');

  // E3: after a crash, the command's shell line is not run again.
  const id = (await machine.output(['start', '/slow'])).trim();
  await expect.poll(() => existsSync(join(machine.workspace, 'count.txt'))).toBe(true);
  await machine.killEngine();
  expect(await machine.output(['wait', id])).toContain('Noted.');
  expect(testbed.prompts().at(-1)).toMatch(/Wait: <output .*status="unknown"/);
  expect(readFileSync(join(machine.workspace, 'count.txt'), 'utf8')).toBe('once\n');
});

test.concurrent("a remote window completes the engine's commands before any message, and /init writes an AGENTS.md", async ({
  testbed,
  expect,
}) => {
  const { remote, local, at } = await testbed.pair();
  put(remote.workspace, {
    '.claude/commands/fix-issue.md':
      '---\ndescription: Fix an \x1b[31missue\nargument-hint: [number]\n---\nFix #$ARGUMENTS.',
    '.claude/commands/status.md': 'Report on the project.',
  });
  for (let n = 0; n < 100; n++) put(remote.home, { [`.claude/commands/c${n}.md`]: 'Filler.' });
  const window = await open(local, at, { columns: 140 });
  window.type('/fix');
  await window.shows(/▸ \/fix-issue +\[number\] · Fix an .*issue/);
  window.type('\r');
  await window.loses('▸ /fix-issue');
  window.type('12\r');
  await window.shows(/▌ \/fix-issue 12\n.*Noted\./s);
  expect(testbed.prompts()).toEqual([expect.stringMatching(/\nFix #12\.$/)]);

  await window.send('/context');
  await window.shows("/status is belay's own, so type /project:status");
  await window.shows(/102 in all.*c0, c1, c10, c11 and 97 more/s);
  await window.send('/project:status');
  await expect.poll(() => testbed.prompts().at(-1)).toContain('Report on the project.');

  const write = { tool: 'write', path: 'AGENTS.md', content: 'Run make.\n' };
  testbed.model.script('Write an AGENTS.md', [toStep(write), { text: 'Written.' }]);
  await window.send('/init');
  await window.shows('Written.');
  await window.send('next');
  await expect.poll(() => testbed.model.requests().at(-1).messages[0].content).toContain('Run make.');
});
