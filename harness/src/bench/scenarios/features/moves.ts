// Moves a conversation with uncommitted work through the relay, to a machine with a clone and to a new folder.
import { join } from 'node:path';
import type { Machine } from '../../../machine.ts';
import { newTag } from './agent.ts';
import { defineGroup, type Group } from './group.ts';
import { assertEdited, cloneProject, EDIT_SIZE, type Project, scriptEdit, startProject } from './project.ts';
import { time } from './timers.ts';

interface Fixture extends Project {
  readonly remote: Machine;
  readonly name: string;
}

export const moves: Group = defineGroup<Fixture>({
  name: `Moves, with ${EDIT_SIZE}`,
  async prepare(testbed, scale) {
    const project = await startProject(testbed, scale);
    const { remote, name } = await testbed.pair({ model: project.model, local: project.machine });
    await cloneProject({ machine: remote }, project.origin);
    return { ...project, remote, name };
  },
  cases: {
    '`belay move`, beside a clone': (fixture) => timeMove(fixture, fixture.remote.workspace),
    '`belay move`, to a new folder': (fixture) => timeMove(fixture, join(fixture.remote.home, newTag())),
  },
});

async function timeMove(fixture: Fixture, folder: string): Promise<number> {
  const { machine, remote, name, edited } = fixture;
  const { message, tag } = scriptEdit(fixture);
  const { conversation } = await machine.json(['--new', '--once', message]);
  const ms = await time(() => machine.output(['move', conversation, '--to-at', `${name}:${folder}`]));
  const { conversations } = await remote.json(['board']);
  const { workspace } = conversations.find(({ id }: { id: string }) => id === conversation);
  assertEdited(fixture, tag, edited.length, workspace);
  return ms;
}
