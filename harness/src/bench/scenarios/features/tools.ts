// Has the model search and patch a project, run sub-agents and start a job, in turns of `belay --once`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { quit } from '../../screen/wait.ts';
import { assertSent, newTag, scriptTurn, timeTurn } from './agent.ts';
import { defineGroup, type Group } from './group.ts';
import { assertEdited, PROJECT_SIZE, startProject } from './project.ts';
import { openWindow, time, timeCommand, timeEnter } from './timers.ts';

const PATCHED = 10;
const SUB_AGENTS = 3;
const LINES = 20_000;

export const tools: Group = defineGroup({
  name: `Turns of \`--once\`, among ${PROJECT_SIZE}`,
  async prepare(testbed, scale) {
    const project = await startProject(testbed, scale);
    // Only OpenAI's models get `apply_patch`.
    project.machine.env.BELAY_MODEL = 'gpt-5';
    return { ...project, scale };
  },
  cases: {
    'no call': (project) => timeTurn(project, [], []),
    '`grep` for a rare word': (project) =>
      timeTurn(project, [{ tool: 'grep', pattern: 'class \\w+Pool\\b' }], [`part-${project.scale - 1}/libs/`]),
    '`grep` for a common word': (project) => timeTurn(project, [{ tool: 'grep', pattern: 'const' }], ['.ts:']),
    '`glob`': (project) => timeTurn(project, [{ tool: 'glob', pattern: '**/*.test.ts' }], ['.test.ts']),
    '`list`, three levels deep': (project) => timeTurn(project, [{ tool: 'list', path: '.', depth: 3 }], ['agent/']),
    async [`\`apply_patch\` to ${PATCHED} files`](project) {
      const [tag, names] = [newTag(), project.edited.slice(0, PATCHED * project.scale)];
      const updates = names.map((name) => {
        const [first] = readFileSync(join(project.machine.workspace, name), 'utf8').split('\n');
        return `*** Update File: ${name}\n@@\n ${first}\n+// Patched by ${tag}.\n`;
      });
      const input = `*** Begin Patch\n${updates.join('')}*** End Patch`;
      const ms = await timeTurn(project, [{ tool: 'apply_patch', input }], [`Changed ${names.at(-1)}`]);
      assertEdited(project, tag, names.length);
      return ms;
    },
    async [`${SUB_AGENTS} sub-agents that each read two files`](project) {
      const reads = project.edited.slice(0, 2).map((path) => ({ tool: 'read', path }));
      const turns = Array.from({ length: SUB_AGENTS * project.scale }, () => scriptTurn(project, reads));
      const calls = turns.map(({ message }) => ({ tool: 'task', args: { title: 'Read', prompt: message } }));
      const message = `Share out ${newTag()}`;
      project.model.script(message, [{ calls }, { text: 'All have reported.' }]);
      const ms = await timeCommand(project.machine, ['--new', '--once', message], 'All have reported.');
      assertSent(
        project,
        turns.map(({ reply }) => reply),
      );
      return ms;
    },
    async [`\`--events\`, with a command that prints ${LINES.toLocaleString('en')} lines`](project) {
      const { message } = scriptTurn(project, [`seq ${LINES * project.scale}`]);
      let output = '';
      const ms = await time(
        async () => (output = await project.machine.output(['--new', '--once', message, '--events'])),
      );
      const events = output
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      assert(events.some(({ type, output }) => type === 'result' && output.includes(`\n${LINES * project.scale}`)));
      return ms;
    },
    async '`/jobs 1` in a window, for a job that has printed as many'(project) {
      const last = LINES * project.scale;
      const start = { command: `seq ${last}; sleep 600`, background: true };
      await timeTurn(project, [start, { tool: 'job', id: 1, wait: 0 }], []);
      const window = await openWindow(project.machine, ['chat']);
      const ms = await timeEnter(window, '/jobs 1', `${last - 1}\n`);
      await timeEnter(window, '/jobs stop 1', 'was stopped');
      await quit(window);
      return ms;
    },
  },
});
