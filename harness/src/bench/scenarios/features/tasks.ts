// Starts tasks from the command line, applies their work here and on another machine, and removes their worktrees.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { scriptTurn } from './agent.ts';
import { defineGroup, type Group } from './group.ts';
import { assertEdited, cloneProject, EDIT_SIZE, scriptEdit, startProject } from './project.ts';
import { time, timeCommand } from './timers.ts';

export const tasks: Group = defineGroup({
  name: `Tasks, with ${EDIT_SIZE}`,
  async prepare(testbed, scale) {
    const project = await startProject(testbed, scale);
    const { local, name } = await testbed.pair({ remote: project.machine });
    await cloneProject({ machine: local }, project.origin);
    return { ...project, local, at: ['--at', name], task: { id: '', tag: '', reply: '', folder: '' } };
  },
  cases: {
    async '`belay start`'(project) {
      const { message, reply } = scriptTurn(project);
      let id = '';
      const ms = await time(async () => (id = await project.machine.output(['start', message])));
      await timeCommand(project.machine, ['wait', id.trim()], reply);
      return ms;
    },
    '`belay start --worktree`'(project) {
      const { message, tag, reply } = scriptEdit(project);
      return time(async () => {
        const id = await project.machine.output(['start', message, '--worktree', '--branch', tag]);
        project.task = { id: id.trim(), tag, reply, folder: `${project.machine.workspace}-${tag}` };
      });
    },
    async "`belay wait`, for that task's one command"(project) {
      const { machine, edited, task } = project;
      const ms = await timeCommand(machine, ['wait', task.id], task.reply);
      assertEdited(project, task.tag, edited.length, task.folder);
      return ms;
    },
    '`belay diff`': ({ machine, edited, task }) => timeCommand(machine, ['diff', task.id], `+++ b/${edited.at(-1)}`),
    async '`belay apply`'(project) {
      const { machine, edited, task } = project;
      const ms = await timeCommand(machine, ['apply', task.id, '--yes'], 'Applied');
      assertEdited(project, task.tag, edited.length);
      return ms;
    },
    async '`belay apply --undo`'(project) {
      const ms = await time(() => project.machine.output(['apply', project.task.id, '--undo', '--yes']));
      assertEdited(project, project.task.tag, 0);
      return ms;
    },
    async '`belay apply --at`'(project) {
      const { local, at, edited, task } = project;
      const ms = await timeCommand(local, ['apply', task.id, '--yes', ...at], 'Applied');
      assertEdited(project, task.tag, edited.length, local.workspace);
      await local.output(['apply', task.id, '--undo', '--yes', ...at]);
      return ms;
    },
    async '`belay rm --worktree discard`'({ machine, task }) {
      const ms = await timeCommand(machine, ['rm', task.id, '--worktree', 'discard'], 'Deleted the branch');
      assert(!existsSync(task.folder));
      return ms;
    },
  },
});
