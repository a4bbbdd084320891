// Measures what a sandbox adds to a command: the time with it, minus the time of the same command without it.
import { readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Machine } from '../../machine.ts';
import type { Step } from '../../model.ts';
import type { Measure, Participant } from '../comparison.ts';
import { ComparisonRunner, type Sampler } from '../comparison-runner.ts';
import { configure, findCodexBinary } from '../contenders/codex.ts';
import { peerMachine, runOn } from '../contenders/peer.ts';
import { startTimedModel, type TimedModel } from '../model/timed-model.ts';
import { makeRepository } from '../repository.ts';
import { RUNTIME_NAMES } from '../results/host.ts';
import type { Row, Scenario } from '../scenario.ts';
import { median } from '../statistics.ts';
import type { Testbed } from '../testbed.ts';

const SIZES = [1_000, 50_000];
const RUNS = 9;
const REPEATS = 7;
const [CHANGED, NAMESPACE] = ['src/0/0.ts', 'namespace.txt'];
const CHANGE = `echo // >>${CHANGED}`;
/** Each run is a new conversation with these commands. The last is not timed, and shows where they ran. */
const COMMANDS: readonly string[] = [
  'true',
  ...Array(REPEATS).fill('true'),
  ...Array(REPEATS).fill(CHANGE),
  `readlink /proc/self/ns/net >${NAMESPACE}`,
];
const KINDS = ['a command that does nothing', 'a command that changes a file', "a conversation's first command"];

interface CommandRunner {
  readonly machine: Machine;
  /** Runs `COMMANDS`, and resolves with the time that each took. */
  run(isSandboxed: boolean): Promise<number[]>;
}

interface Contender extends Participant {
  setUp(testbed: Testbed): Promise<CommandRunner>;
}

export const sandbox: Scenario = {
  about: "what the sandbox adds to a command, beside what Codex's adds",
  async run(testbed): Promise<Row[]> {
    const contenders: Contender[] = [
      { name: `belay, local, ${RUNTIME_NAMES[testbed.runtime]}`, ours: true, setUp: setUpBelay },
      { name: 'Codex', ours: false, setUp: setUpCodex },
      { name: 'codex sandbox', ours: false, setUp: setUpCodexCommand },
    ];
    const runner = new ComparisonRunner(testbed);
    const all: Measure[] = [];
    for (const files of SIZES) {
      const measures = KINDS.map((kind) => ({
        name: `Added by the sandbox to ${kind}, ${files.toLocaleString('en')} files`,
        unit: 'ms',
        goal: { ratio: 0.5 },
      }));
      const trials = contenders.map((contender) => ({
        contender,
        measures,
        prepare: async () => prepare(await contender.setUp(testbed), files),
      }));
      await runner.run(trials, { runs: RUNS });
      all.push(...measures);
    }
    return runner.results(all);
  },
};

async function prepare(runner: CommandRunner, files: number): Promise<Sampler> {
  await makeRepository(runner.machine.workspace, files);
  const sample: Sampler = async (run) => {
    const isSandboxedFirst = run % 2 === 0;
    const both = [await timeKinds(runner, isSandboxedFirst), await timeKinds(runner, !isSandboxedFirst)];
    const [sandboxed = [], bare = []] = isSandboxedFirst ? both : both.reverse();
    return sandboxed.map((ms, kind) => ms - Number(bare[kind]));
  };
  await sample(0);
  return sample;
}

/** Resolves with a time for each of `KINDS`. Throws unless the commands really ran, and in the right place. */
async function timeKinds({ machine, run }: CommandRunner, isSandboxed: boolean): Promise<number[]> {
  const read = (name: string): string => readFileSync(join(machine.workspace, name), 'utf8');
  const before = read(CHANGED);
  const [first = Number.NaN, ...later] = await run(isSandboxed);
  if (read(CHANGED) !== before + '//\n'.repeat(REPEATS)) throw new Error('Some commands did not run.');
  const wasSandboxed = read(NAMESPACE).trim() !== readlinkSync('/proc/self/ns/net');
  if (wasSandboxed !== isSandboxed) throw new Error(`The commands ran ${wasSandboxed ? 'in' : 'outside'} a sandbox.`);
  rmSync(join(machine.workspace, NAMESPACE));
  return [median(later.slice(0, REPEATS)), median(later.slice(REPEATS, 2 * REPEATS)), first];
}

async function setUpBelay(testbed: Testbed): Promise<CommandRunner> {
  const model = await scriptCommands(testbed, (command) => ({ calls: [{ tool: 'bash', args: { command } }] }));
  const machine = await testbed.machine({ model });
  machine.env.BELAY_SANDBOX = '';
  const turn = (mode: string): Promise<string> => machine.output(['--new', '--mode', mode, '--once', 'Run them.']);
  return { machine, run: (isSandboxed) => timeTurn(model, () => turn(isSandboxed ? 'auto' : 'full')) };
}

async function setUpCodex(testbed: Testbed): Promise<CommandRunner> {
  const model = await scriptCommands(testbed, (cmd) => ({
    calls: [{ tool: 'exec_command', args: { cmd, login: false } }],
  }));
  const codex = findCodexBinary();
  const machine = peerMachine(testbed, codex);
  configure(machine, model.url);
  const turn = (mode: string): Promise<string> => runOn(machine, [codex, 'exec', '--sandbox', mode, 'Run them.']);
  return {
    machine,
    run: (isSandboxed) => timeTurn(model, () => turn(isSandboxed ? 'workspace-write' : 'danger-full-access')),
  };
}

async function setUpCodexCommand(testbed: Testbed): Promise<CommandRunner> {
  const codex = findCodexBinary();
  const machine = peerMachine(testbed, codex);
  const wrapper = [codex, 'sandbox', '--config', 'sandbox_mode="workspace-write"', '--'] as const;
  async function run(isSandboxed: boolean): Promise<number[]> {
    const times: number[] = [];
    for (const command of COMMANDS) {
      const [bare, began] = [['bash', '-c', command] as const, performance.now()];
      await runOn(machine, isSandboxed ? [...wrapper, ...bare] : bare);
      times.push(performance.now() - began);
    }
    return times;
  }
  return { machine, run };
}

async function scriptCommands(testbed: Testbed, toStep: (command: string) => Step): Promise<TimedModel> {
  return testbed.own(await startTimedModel([...COMMANDS.map(toStep), { text: 'Done.' }]));
}

/** The first command is timed from the launch, because a sandbox may be opened before the model is first asked. */
async function timeTurn(model: TimedModel, runTurn: () => Promise<unknown>): Promise<number[]> {
  const launchedAt = performance.now();
  await runTurn();
  const steps = model.takeTimes();
  if (steps.length !== COMMANDS.length + 1) throw new Error(`The turn had ${steps.length} steps.`);
  const starts = [launchedAt, ...steps.slice(1).map(({ answeredAt }) => answeredAt)];
  return steps.slice(1).map(({ askedAt }, index) => askedAt - Number(starts[index]));
}
