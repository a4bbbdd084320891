// Measures how long a turn waits for its checkpoint, and for the snapshots around each command, in large repositories.
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Checkpoints } from '@belay/checkpoints';
import { turnIn } from '@belay/checkpoints/testing';
import { openGuard } from '@belay/guard';
import { presetText } from '@belay/guard/policy';
import { type Environment, Home } from '@belay/home';
import { systemClock } from '@belay/wire';
import { importEarlier } from '../earlier-release.ts';
import { makeRepository } from '../repository.ts';
import { type Row, Samples, type Scenario, withLimit } from '../scenario.ts';
import { median } from '../statistics.ts';

const FILES = 20_000;
const MANY_FILES = 200_000;
const FIRST_RUNS = 5;
const RUNS = 10;
const LIMIT_MS = 300;
const TARGET_RATIO = 0.5;
const UNCHANGED = 'unchanged';
const COMMANDS = ['around a later command that changes nothing', 'around one that changes a file'] as const;
const MODULES = ['checkpoints', 'checkpoints/testing', 'guard', 'guard/policy', 'home'].map((name) => `@belay/${name}`);

interface Libraries {
  readonly Checkpoints: typeof Checkpoints;
  readonly Home: typeof Home;
  readonly turnIn: typeof turnIn;
  readonly openGuard: typeof openGuard;
  readonly presetText: typeof presetText;
}

interface Place {
  readonly workspace: string;
  readonly belayHome: string;
  readonly env: Environment;
}

type StartedTurn = ReturnType<typeof turnIn>;

interface Store {
  readonly subject: Checkpoints;
  nextTurn(task?: string): StartedTurn;
  /** Takes the turn's checkpoint, and throws if there is none. */
  begin(started: StartedTurn): Promise<void>;
}

const TODAY: Libraries = { Checkpoints, Home, turnIn, openGuard, presetText };

export const checkpoints: Scenario = {
  about: 'checkpoints of repositories of 20,000 and 200,000 files, in this process, beside those of 0.1.1',
  async run(testbed): Promise<Row[]> {
    const [usual, large] = [await testbed.machine(), await testbed.machine()];
    await makeRepository(usual.workspace, FILES);
    const rows = [
      ...(await compareFirst(usual, 'careful')),
      ...(await compareFirst(usual, undefined)),
      ...(await withStore(TODAY, usual, 'careful', (store) => measureLater(store, usual.workspace))),
    ];
    await makeRepository(large.workspace, MANY_FILES);
    return [...rows, ...(await withStore(TODAY, large, 'careful', (store) => measureLarge(store, large.workspace)))];
  },
};

async function compareFirst(place: Place, preset: string | undefined): Promise<Row[]> {
  const earlier = (await importEarlier(MODULES)) as Libraries | undefined;
  const timeFirst = (libraries: Libraries): Promise<number> =>
    withStore(libraries, place, preset, ({ begin, nextTurn }) => time(() => begin(nextTurn())));
  const [now, then]: [number[], number[]] = [[], []];
  for (let run = 0; run < FIRST_RUNS; run++) {
    now.push(await timeFirst(TODAY));
    if (earlier) then.push(await timeFirst(earlier));
  }
  const name = preset ? 'the first' : 'the first, with no policy';
  if (!earlier) return [{ name, unit: 'ms', samples: now }, 'This clone lacks 0.1.1: run `git fetch --unshallow`.'];
  const target = { wanted: `${TARGET_RATIO}x 0.1.1`, met: median(now) <= TARGET_RATIO * median(then) };
  return [
    { name, unit: 'ms', samples: now, target },
    { name: `${name}, in 0.1.1`, unit: 'ms', samples: then },
  ];
}

async function measureLater({ subject, nextTurn, begin }: Store, workspace: string): Promise<Row[]> {
  const samples = new Samples();
  for (let run = 0; run <= 2 * RUNS; run++) {
    if (run > RUNS) writeFileSync(join(workspace, 'src/0/0.ts'), `// ${run}\n`);
    const started = nextTurn();
    const ms = await time(() => begin(started));
    if (run > 0) samples.add(run > RUNS ? 'one file changed' : UNCHANGED, 'ms', ms);
    for (const name of run > 0 && run <= RUNS ? COMMANDS : []) {
      const change = (): void => writeFileSync(join(workspace, 'src/0/1.ts'), `// ${run}\n`);
      samples.add(name, 'ms', await timeCommand(subject, started, name === COMMANDS[0] ? undefined : change));
    }
    await subject.afterTurn(started.turn);
  }
  return samples.figures().map((figure) => (figure.name === UNCHANGED ? withLimit(LIMIT_MS, figure) : figure));
}

async function measureLarge({ subject, nextTurn, begin }: Store, workspace: string): Promise<Row[]> {
  const samples = new Samples();
  const add = (name: string, ms: number): void => samples.add(`200,000 files: ${name}`, 'ms', ms);
  const [edited, added] = [join(workspace, 'src/0/0.ts'), join(workspace, 'added.ts')];
  const original = readFileSync(edited, 'utf8');
  const change = (): void => {
    for (const path of [edited, added]) writeFileSync(path, '// changed\n');
  };
  const started = nextTurn();
  add('the first', await time(() => begin(started)));
  add(COMMANDS[0], await timeCommand(subject, started));
  add('around one that changes two files', await timeCommand(subject, started, change));
  await subject.afterTurn(started.turn);
  for (const task of ['diff', 'undo']) {
    const { turn, events } = nextTurn(task);
    add(`/${task}`, await time(() => subject.run(turn)));
    await subject.afterTurn(turn);
    if (task === 'diff' && !JSON.stringify(events).includes('added.ts')) throw new Error('/diff missed a file');
  }
  if (existsSync(added) || readFileSync(edited, 'utf8') !== original) throw new Error('/undo missed a file');
  return samples.figures();
}

/** Ends the turn's last command, and times the snapshots around another. */
async function timeCommand(subject: Checkpoints, { turn }: StartedTurn, change?: () => void): Promise<number> {
  await subject.afterChange(turn);
  // This pause stands for a model's reply, and lets the timestamps of earlier changes age.
  await setTimeout(50);
  return time(async () => {
    await subject.beforeChange(turn);
    change?.();
    await subject.afterChange(turn);
  });
}

async function time(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Each call has a new BELAY_HOME, with no checkpoint. */
async function withStore<Result>(
  libraries: Libraries,
  { workspace, belayHome, env }: Place,
  preset: string | undefined,
  use: (store: Store) => Promise<Result>,
): Promise<Result> {
  const home = new libraries.Home({ BELAY_HOME: mkdtempSync(`${belayHome}-`) }).prepare();
  if (preset) writeFileSync(home.policy, libraries.presetText(preset) ?? '');
  const guard = libraries.openGuard(home);
  const policies = guard.policies.bind(guard);
  const subject = new libraries.Checkpoints({ home, userHome: env.HOME ?? '', clock: systemClock, policies });
  let id = 0;
  try {
    return await use({
      subject,
      nextTurn: (name) =>
        libraries.turnIn({ workspace, home, id: id++, settings: env, task: name ? { name, argument: '' } : undefined }),
      async begin({ turn, events }): Promise<void> {
        await subject.beforeChange(turn);
        if (subject.list(turn.conversation)[0]?.gist !== turn.gist)
          throw new Error(`No checkpoint: ${JSON.stringify(events)}`);
      },
    });
  } finally {
    subject.close();
    guard.close();
  }
}
