// Uses a project that has many skills, custom commands and rules.
import { put } from '../../../journeys/sandbox/fixtures.ts';
import type { Machine } from '../../../machine.ts';
import { Prose } from '../../prose.ts';
import { assertSent, newTag, scriptTurn, startAgent } from './agent.ts';
import { defineGroup, type Group, type Scale } from './group.ts';
import { pairPhone } from './phone.ts';
import { openWindow, timeEnter, timeInPage, timeKeys } from './timers.ts';

const [SKILLS, COMMANDS, RULES] = [40, 40, 20];
const READS = 10;

export const setup: Group = defineGroup({
  name: `A set-up of ${SKILLS} skills, ${COMMANDS} commands and ${RULES} rules`,
  async prepare(testbed, scale) {
    const agent = await startAgent(testbed);
    writeSetup(agent.machine, scale);
    const { tab } = await pairPhone(testbed, agent.machine);
    await tab.start();
    const window = await openWindow(agent.machine, ['--new']);
    return { ...agent, tab, window, counted: `${SKILLS * scale} in all` };
  },
  cases: {
    async 'a turn with no call'(fixture) {
      const { message, reply } = scriptTurn(fixture);
      const ms = await timeEnter(fixture.window, message, reply);
      assertSent(fixture, ['skill-0']);
      return ms;
    },
    async [`a turn that reads ${READS} files`](fixture) {
      const calls = Array.from({ length: READS }, (_, at) => ({ tool: 'read', path: `src/area-${at}/main.ts` }));
      const { message, reply } = scriptTurn(fixture, calls);
      const ms = await timeEnter(fixture.window, message, reply);
      assertSent(fixture, [`End of rule ${READS - 1}.`]);
      return ms;
    },
    async 'the menu of commands'({ window }) {
      const ms = await timeKeys(window, '/command-1', 'Command 1:');
      window.type('\x15');
      await window.loses('Command 1:');
      return ms;
    },
    async 'a custom command'(fixture) {
      const tag = newTag();
      const ms = await timeEnter(fixture.window, `/command-7 Do ${tag}`, scriptTurn(fixture, [], tag).reply);
      assertSent(fixture, [`End of command 7: Do ${tag}`]);
      return ms;
    },
    '`/context`': ({ window, counted }) => timeEnter(window, '/context', counted),
    async 'the menu of commands, in the page'({ tab }) {
      const ms = await timeInPage(tab.field, '[role=option]', 'Command 1:', '/command-1');
      await tab.field.clear();
      return ms;
    },
    async '`/context`, in the page'({ tab, counted }) {
      await tab.field.fill('/context');
      const ms = await timeInPage(tab.button('Send'), 'body', counted);
      await tab.button('Dismiss').last().click();
      return ms;
    },
  },
});

/** The skills and two permission rules are the user's, and the rest is the project's. Each rule applies to one folder. */
function writeSetup({ home, workspace }: Machine, scale: Scale): void {
  const prose = new Prose(scale);
  const sentence = (): string => prose.markdown(200, '').replace(/\W+/g, ' ').trim();
  const file = (fields: readonly string[], bytes: number, ending: string): string =>
    ['---', ...fields, '---', prose.markdown(bytes, ending)].join('\n');
  put(home, { '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(.env)', 'Read(secrets/**)'] } }) });
  for (let at = 0; at < SKILLS * scale; at++) {
    const fields = [`name: skill-${at}`, `description: ${sentence()}`, 'license: MIT'];
    put(`${home}/.claude/skills/skill-${at}`, {
      'SKILL.md': file(fields, 6000, `End of skill ${at}.`),
      'references/notes.md': prose.markdown(2000, ''),
    });
  }
  for (let at = 0; at < COMMANDS * scale; at++) {
    const fields = [
      `description: "Command ${at}: ${sentence()}"`,
      'argument-hint: [task]',
      'allowed-tools: Read, Grep',
    ];
    put(workspace, { [`.claude/commands/command-${at}.md`]: file(fields, 2000, `End of command ${at}: $ARGUMENTS`) });
  }
  for (let at = 0; at < RULES * scale; at++) {
    const fields = ['paths:', `  - "src/area-${at}/**/*.{ts,tsx}"`, `  - "tests/area-${at}/**"`];
    put(workspace, {
      [`.claude/rules/rule-${at}.md`]: file(fields, 1000, `End of rule ${at}.`),
      [`src/area-${at}/main.ts`]: `export const area = ${at};\n`,
    });
  }
}
