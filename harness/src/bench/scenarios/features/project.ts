// A git repository of real source files, and a turn that edits some of them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { git, put } from '../../../journeys/sandbox/fixtures.ts';
import type { Screen } from '../../../screen.ts';
import { cacheFolder, fill, ROOT } from '../../cache.ts';
import { waitForScreen } from '../../screen/wait.ts';
import type { Testbed } from '../../testbed.ts';
import { type Agent, newTag, type ScriptedTurn, scriptTurn, startAgent, timeTurn } from './agent.ts';
import type { Scale } from './group.ts';
import { timeEnter } from './timers.ts';

const FILES = 1_000;
const EDITED = 20;
/** A file of this many lines has two hunks after an edit. */
const MIN_LINES = 30;

export const PROJECT_SIZE = `${FILES.toLocaleString('en')} files`;
export const EDIT_SIZE = `${EDITED} of ${PROJECT_SIZE} changed`;

export interface Project extends Agent {
  /** The repository that the workspace is a clone of. */
  readonly origin: string;
  /** The files that `scriptEdit` changes, in order. */
  readonly edited: readonly string[];
}

export interface Edit extends ScriptedTurn {
  /** The word that each edited file gains, in its first line and its last. */
  readonly tag: string;
}

/** The files are belay's own libraries, with one copy for each step of the scale. No two have the same content. */
export async function startProject(testbed: Testbed, scale: Scale): Promise<Project> {
  const names = globSync('libs/*/src/**/*.ts', { cwd: ROOT }).sort().slice(0, FILES);
  assert.equal(names.length, FILES);
  const texts = names.map((name) => readFileSync(join(ROOT, name), 'utf8'));
  const copies = Array.from({ length: scale }, (_, copy) => `part-${copy}`);
  const origin = await fill(cacheFolder(`project-${scale}`, texts), (draft) => {
    for (const copy of copies)
      put(join(draft, copy), Object.fromEntries(names.map((name, at) => [name, `// In ${copy}.\n${texts[at]}`])));
    const author = '-c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 -c maintenance.auto=false';
    for (const args of ['init -q -b main', 'add .', `${author} commit -qm First`, 'repack -adq'])
      execFileSync('git', args.split(' '), { cwd: draft, env: { PATH: process.env.PATH } });
  });
  const long = names.filter((name, at) => !name.includes('test') && Number(texts[at]?.split('\n').length) > MIN_LINES);
  const chosen = long.filter((_, at) => at % Math.floor(long.length / EDITED) === 0).slice(0, EDITED);
  const agent = await startAgent(testbed);
  await cloneProject(agent, origin);
  await warmUp(agent);
  return { ...agent, origin, edited: copies.flatMap((copy) => chosen.map((name) => join(copy, name))) };
}

/** The first command starts the engine, and has it read every file. The scenario `checkpoints` measures that. */
export async function warmUp(agent: Agent): Promise<void> {
  await timeTurn(agent, ['echo $((6 * 7)) ready'], ['42 ready']);
}

export async function cloneProject({ machine }: Pick<Agent, 'machine'>, origin: string): Promise<void> {
  git(machine, 'clone', '--quiet', origin, '.');
  // Git rereads a file every time if the index was written in the same second as the file.
  await sleep(1000);
  git(machine, 'update-index', '--refresh');
}

export function scriptEdit(project: Project): Edit {
  const tag = newTag();
  const command = `sed -i -e '1i // Start of ${tag}' -e '$a // End of ${tag}' ${project.edited.join(' ')}`;
  return { ...scriptTurn(project, [command], tag), tag };
}

/** Runs an edit to the end of its turn, and returns its tag. */
export async function editInWindow(project: Project, window: Screen): Promise<string> {
  const { message, reply, tag } = scriptEdit(project);
  await timeEnter(window, message, reply);
  await waitForScreen(window, (visible) => visible.split(reply)[1]?.includes('ctrl-r') ?? false);
  assertEdited(project, tag, project.edited.length);
  return tag;
}

/** Checks how many of the edited files in this folder have the text. */
export function assertEdited(
  { machine, edited }: Project,
  text: string,
  count: number,
  folder = machine.workspace,
): void {
  const found = edited.filter((name) => readFileSync(join(folder, name), 'utf8').includes(text));
  assert.equal(found.length, count, `${found.length} files in ${folder} have "${text}", and ${count} should.`);
}
