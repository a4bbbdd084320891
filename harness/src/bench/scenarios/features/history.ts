// Brings a long conversation to an editor and to guests, looks back through it, and imports one as long.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Editor } from '../../../journeys/editors/editor.ts';
import { put } from '../../../journeys/sandbox/fixtures.ts';
import { watch } from '../../../journeys/sharing.ts';
import { Tab } from '../../../web/tab.ts';
import { describeLength, generateTurns, LAST_WORDS } from '../../histories.ts';
import { quit, waitForScreen } from '../../screen/wait.ts';
import { newTag, startAgent } from './agent.ts';
import { defineGroup, type Group } from './group.ts';
import { pairPhone } from './phone.ts';
import { openWindow, time, timeEnter, timeInPage } from './timers.ts';

const MESSAGES = 500;
const OUTSIDE_AGENT = join(import.meta.dirname, '..', '..', '..', 'other-agents', 'keeping-agent.ts');

export const history: Group = defineGroup({
  name: `A conversation of ${describeLength(MESSAGES)}`,
  async prepare(testbed, scale) {
    const { machine } = await startAgent(testbed, MESSAGES * scale);
    machine.env.BELAY_AGENT_MINE = `exec '${process.execPath}' '${OUTSIDE_AGENT}'`;
    const { profile } = await pairPhone(testbed, machine);
    const id: string = (await machine.json(['ls'])).conversations[0].id;
    return { testbed, machine, profile, id, guest: await testbed.machine(), turns: generateTurns(MESSAGES * scale) };
  },
  cases: {
    async '`belay acp`, from launch until it is loaded'({ testbed, machine, id }) {
      const editor = testbed.own(new Editor(machine));
      const ms = await time(async () => (await editor.initialize()).load(id));
      await editor.shows(LAST_WORDS);
      await editor.close();
      return ms;
    },
    async '`belay watch`, from the code to the last message'({ machine, guest, id }) {
      const window = await watch(guest, await machine.json(['share', id]), 'guest');
      const ms = await time(() => waitForScreen(window, LAST_WORDS));
      await window.kill();
      return ms;
    },
    async 'a guest in the page, from the code to the last message'({ machine, profile, id }) {
      const { link, code } = await machine.json(['share', id]);
      const tab = await Tab.open(profile, link);
      await tab.page.getByLabel('Code').fill(code);
      const ms = await timeInPage(tab.button('Watch'), '[role=log]', LAST_WORDS);
      await tab.page.close();
      return ms;
    },
    async '`/rewind`, to its list'({ machine, id }) {
      const window = await openWindow(machine, ['--conversation', id]);
      const ms = await timeEnter(window, '/rewind', '▸ The');
      await quit(window);
      return ms;
    },
    async '`/context`'({ machine, id }) {
      const window = await openWindow(machine, ['--conversation', id]);
      const ms = await timeEnter(window, '/context', 'Context: about');
      await quit(window);
      return ms;
    },
    '`belay import`'({ machine, turns }) {
      const session = newTag();
      const lines = turns.map(({ asked, answered }) => `${JSON.stringify([asked, answered])}\n`);
      put(machine.home, { [`sessions/${session}`]: lines.join('') });
      return time(async () =>
        assert.equal((await machine.json(['import', '--agent', 'mine', session])).turns, turns.length),
      );
    },
  },
});
