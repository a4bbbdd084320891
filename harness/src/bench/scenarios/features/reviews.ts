// Steps through a review, comments and reverts, in a terminal and in the page.
import { basename, dirname } from 'node:path';
import type { Screen } from '../../../screen.ts';
import type { Tab } from '../../../web/tab.ts';
import { waitForScreen } from '../../screen/wait.ts';
import { assertSent, newTag } from './agent.ts';
import { defineGroup, type Group } from './group.ts';
import { pairPhone } from './phone.ts';
import { assertEdited, EDIT_SIZE, editInWindow, type Project, scriptEdit, startProject } from './project.ts';
import { openWindow, time, timeInPage, timeKeys } from './timers.ts';

const COMMENTS = 'My comments on the changes';

export const terminalReview: Group = defineGroup({
  name: `A review in a terminal, with ${EDIT_SIZE}`,
  async prepare(testbed, scale) {
    const project = await startProject(testbed, scale);
    project.model.script(COMMENTS, [{ text: 'Noted.' }]);
    return { ...project, window: await openWindow(project.machine, ['chat']), tag: '' };
  },
  cases: {
    async 'the next file'(fixture) {
      const { window, edited } = fixture;
      const tag = await editInWindow(fixture, window);
      fixture.tag = tag;
      await timeKeys(window, '\x12', 'tab scope');
      await window.shows(basename(String(edited[0])));
      await timeKeys(window, '\r', `End of ${tag}`);
      return timeNextFile(window, String(edited[1]), tag);
    },
    async 'reverting a hunk'(fixture) {
      await timeKeys(fixture.window, 'x', 'Revert line');
      const ms = await timeKeys(fixture.window, 'y', 'Reverted the change at');
      assertEdited(fixture, `Start of ${fixture.tag}`, fixture.edited.length - 1);
      return ms;
    },
    async 'reverting a file'(fixture) {
      const { window, edited, tag } = fixture;
      await timeNextFile(window, String(edited[2]), tag);
      await timeKeys(window, 'X', 'Revert part');
      const ms = await timeKeys(window, 'y', 'Reverted the changes to');
      assertEdited(fixture, `End of ${tag}`, edited.length - 1);
      return ms;
    },
    async 'a key in a comment'({ window, edited, tag }) {
      await timeNextFile(window, String(edited[3]), tag);
      await timeKeys(window, 'c', 'Comment for the agent');
      await timeKeys(window, `Why ${tag}`, `› Why ${tag}`);
      return timeKeys(window, '?', `› Why ${tag}?`);
    },
    async 'sending the comment, to the reply'(fixture) {
      const { window, tag } = fixture;
      await timeKeys(window, '\r', 'S send 1 comment');
      const ms = await time(() => {
        window.type('S');
        return waitForScreen(window, (visible) => visible.split(`Why ${tag}?`)[1]?.includes('Noted.') ?? false);
      });
      assertSent(fixture, [`Why ${tag}?`]);
      return ms;
    },
  },
});

function timeNextFile(window: Screen, path: string, tag: string): Promise<number> {
  return time(() => {
    window.type('n');
    return waitForScreen(window, (visible) => visible.includes(path) && visible.includes(`End of ${tag}`));
  });
}

export const pageReview: Group = defineGroup({
  name: `A review in the page, with ${EDIT_SIZE}`,
  async prepare(testbed, scale) {
    const project = await startProject(testbed, scale);
    const { tab } = await pairPhone(testbed, project.machine);
    await tab.page.getByRole('listitem').getByRole('link').first().click();
    await tab.connected();
    return { ...project, tab, tag: '' };
  },
  cases: {
    async 'the next file'(fixture) {
      const { tab } = fixture;
      const { message, tag, reply } = scriptEdit(fixture);
      fixture.tag = tag;
      await tab.field.fill(message);
      await timeInPage(tab.button('Send'), '[role=log]', reply);
      await timeInPage(tab.page.locator('.block:last-child .changes-link'), '.review button.changed-file', '');
      await timeInPage(tab.page.locator('.review button.changed-file').first(), '.review .patch', tag);
      return timeStep(fixture, 1);
    },
    async 'reverting a hunk'(fixture) {
      await timeInPage(fixture.tab.button(/^Revert line/).first(), '.review-dock', 'Cancel');
      const ms = await timeInPage(fixture.tab.button('Revert'), '.review-dock', 'Reverted the change at');
      assertEdited(fixture, `Start of ${fixture.tag}`, fixture.edited.length - 1);
      return ms;
    },
    async 'reverting a file'(fixture) {
      await timeStep(fixture, 2);
      await timeInPage(fixture.tab.button('Revert file'), '.review-dock', 'Cancel');
      const ms = await timeInPage(fixture.tab.button('Revert'), '.review-dock', 'Reverted the changes to');
      assertEdited(fixture, `End of ${fixture.tag}`, fixture.edited.length - 1);
      return ms;
    },
    async 'typing a comment, until it is under its line'(fixture) {
      const { tab, tag } = fixture;
      await timeInPage(tab.page.locator('.review button.changed-file').first(), '.review .patch', tag);
      await timeInPage(tab.button(/^Comment on/).first(), '.comment-editor', '');
      return timeInPage(tab.page.getByRole('textbox', { name: 'Comment' }), '.review-comment', tag, `Why ${tag}?`);
    },
    async 'sending the comment, to the reply'(fixture) {
      const { tab, model, tag } = fixture;
      const reply = newTag();
      model.script(COMMENTS, [{ text: reply }]);
      await timeInPage(tab.button('Done'), '.review-dock', 'Send 1 comment');
      const ms = await timeInPage(tab.button('Send 1 comment'), '[role=log]', reply);
      assertSent(fixture, [`Why ${tag}?`]);
      return ms;
    },
  },
});

function timeStep({ tab, edited }: Project & { readonly tab: Tab }, to: number): Promise<number> {
  const path = String(edited[to]);
  return timeInPage(
    tab.button('Next file'),
    '.review-file:has(.patch-line) .name',
    `${basename(path)} ${dirname(path)}`,
  );
}
