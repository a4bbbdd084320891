// Runs turns under the user's hooks and permission rules, in Claude Code's settings.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { put } from '../../../journeys/sandbox/fixtures.ts';
import { newTag, timeTurn } from './agent.ts';
import { defineGroup, type Group } from './group.ts';
import { PROJECT_SIZE, type Project, startProject, warmUp } from './project.ts';

const RULES = 30;
const WRITES = 5;
const EVENTS = ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'];

interface Fixture extends Project {
  /** Each hook adds its input to this file. */
  readonly log: string;
}

export const hooks: Group = defineGroup<Fixture>({
  name: `Turns of \`--once\` under ${RULES} permission rules, among ${PROJECT_SIZE}`,
  async prepare(testbed, scale) {
    const project = await startProject(testbed, scale);
    const log = join(project.machine.home, 'hooks.log');
    const hook = [{ hooks: [{ type: 'command', command: `cat >> ${log}` }] }];
    const deny = Array.from({ length: (RULES * scale) / 3 }, (_, at) => [
      `Bash(deploy-${at}:*)`,
      `Read(**/private-${at}/**)`,
      `Edit(generated/${at}/**/*.ts)`,
    ]).flat();
    const settings = { permissions: { deny }, hooks: Object.fromEntries(EVENTS.map((event) => [event, hook])) };
    put(project.machine.home, { '.claude/settings.json': JSON.stringify(settings) });
    // New rules have the engine read every file again.
    await warmUp(project);
    return { ...project, log };
  },
  cases: {
    [`${WRITES} writes, with a hook around each and around the turn`]: (fixture) =>
      timeWrites(fixture, 'own', 2 * WRITES + 2),
    [`${WRITES} writes, with the hooks off`]: (fixture) => timeWrites(fixture, 'off', 0),
    '`grep` for a common word': (fixture) => timeTurn(fixture, [{ tool: 'grep', pattern: 'const' }], ['.ts:']),
    '`glob`': (fixture) => timeTurn(fixture, [{ tool: 'glob', pattern: '**/*.ts' }], ['/libs/']),
  },
});

/** The setting holds for the cases that follow. */
async function timeWrites(fixture: Fixture, setting: 'own' | 'off', hookRuns: number): Promise<number> {
  const { machine, log } = fixture;
  machine.env.BELAY_HOOKS = setting;
  writeFileSync(log, '');
  const writes = Array.from({ length: WRITES }, () => ({ tool: 'write', path: `${newTag()}.md`, content: 'A note.' }));
  const ms = await timeTurn(fixture, writes, []);
  for (const { path, content } of writes) assert.equal(readFileSync(join(machine.workspace, path), 'utf8'), content);
  assert.equal(readFileSync(log, 'utf8').split('"hook_event_name"').length - 1, hookRuns);
  return ms;
}
