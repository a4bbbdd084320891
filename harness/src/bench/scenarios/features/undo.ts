// Takes a turn back in a terminal, with /undo, /restore and /rewind.
import type { Screen } from '../../../screen.ts';
import { defineGroup, type Group } from './group.ts';
import { assertEdited, EDIT_SIZE, editInWindow, type Project, startProject } from './project.ts';
import { openWindow, timeEnter, timeKeys } from './timers.ts';

const QUESTION = 'allow (y)';
const [DOWN, CLEAR] = ['\x1b[B', '\x15'];

interface Fixture extends Project {
  readonly window: Screen;
  /** The tag of the last edit. */
  tag: string;
}

export const undo: Group = defineGroup<Fixture>({
  name: `Undoing in a terminal, with ${EDIT_SIZE}`,
  async prepare(testbed, scale) {
    const project = await startProject(testbed, scale);
    return { ...project, window: await openWindow(project.machine, ['chat']), tag: '' };
  },
  cases: {
    async '`/undo`, to its question'(fixture) {
      fixture.tag = await editInWindow(fixture, fixture.window);
      return timeEnter(fixture.window, '/undo', QUESTION);
    },
    '`/undo`, from the answer': timeAnswer,
    async '`/restore`, from the choice to its question'(fixture) {
      fixture.tag = await editInWindow(fixture, fixture.window);
      await timeEnter(fixture.window, '/restore', `before “Do ${fixture.tag}`);
      return timeKeys(fixture.window, '\r', QUESTION);
    },
    '`/restore`, from the answer': timeAnswer,
    async '`/rewind` with files, from the choice to its question'(fixture) {
      const { window } = fixture;
      fixture.tag = await editInWindow(fixture, fixture.window);
      await timeEnter(window, '/rewind', `Do ${fixture.tag}`);
      await timeKeys(window, '\r', 'Conversation and files');
      await timeKeys(window, DOWN, '▸ Conversation and files');
      const ms = await timeKeys(window, '\r', QUESTION);
      // The message is back in the composer, where it would take the answer's keys.
      await window.shows(`› Do ${fixture.tag}`);
      window.type(CLEAR);
      await window.loses(`› Do ${fixture.tag}`);
      return ms;
    },
    '`/rewind`, from the answer': timeAnswer,
  },
});

async function timeAnswer(fixture: Fixture): Promise<number> {
  await fixture.window.shows('press a key');
  const ms = await timeKeys(fixture.window, 'y\r', `Restored ${fixture.edited.length} files`);
  assertEdited(fixture, fixture.tag, 0);
  return ms;
}
