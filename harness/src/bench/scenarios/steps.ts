// Measures the time from one model call to the next, when each reply runs a shell command.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Machine } from '../../machine.ts';
import type { Step } from '../../model.ts';
import type { Measure, Participant } from '../comparison.ts';
import { ComparisonRunner, type Sampler } from '../comparison-runner.ts';
import { configure, findCodexBinary } from '../contenders/codex.ts';
import { peerMachine, runOn } from '../contenders/peer.ts';
import { setUpPi } from '../contenders/pi.ts';
import { startTimedModel, type TimedModel } from '../model/timed-model.ts';
import { copyOwnRepository } from '../repository.ts';
import { RUNTIME_NAMES } from '../results/host.ts';
import type { Row, Scenario } from '../scenario.ts';
import { median } from '../statistics.ts';
import { measureStepFloor } from '../step-floor.ts';
import type { Testbed } from '../testbed.ts';

const STEPS = 300;
/** How many steps at each end of the turn are compared. */
const ENDS = 50;
const RUNS = 5;
const THINKING_MS = 1000;
/** Large enough that no contender compacts its history. */
const CONTEXT_TOKENS = 1_000_000;
const PROMPT = 'Run them.';

interface Agent {
  readonly machine: Machine;
  /** Runs one turn, in a new conversation. */
  runTurn(): Promise<unknown>;
}

interface Contender extends Participant {
  readonly isSandboxed: boolean;
  toStep(command: string): Step;
  setUp(testbed: Testbed, model: TimedModel): Promise<Agent>;
}

const callBash = (command: string): Step => ({ calls: [{ tool: 'bash', args: { command } }] });

const CODEX: Contender = {
  name: 'Codex, in its sandbox',
  ours: false,
  isSandboxed: true,
  toStep: (cmd) => ({ calls: [{ tool: 'exec_command', args: { cmd, login: false } }] }),
  async setUp(testbed, model): Promise<Agent> {
    const codex = findCodexBinary();
    const machine = peerMachine(testbed, codex);
    configure(machine, model.url);
    const flags = ['--sandbox', 'workspace-write', '--config', `model_context_window=${CONTEXT_TOKENS}`];
    return { machine, runTurn: () => runOn(machine, [codex, 'exec', ...flags, PROMPT]) };
  },
};

const PI: Contender = {
  name: 'pi',
  ours: false,
  isSandboxed: false,
  toStep: callBash,
  async setUp(testbed, model): Promise<Agent> {
    const { device, command } = setUpPi(testbed, model.url, CONTEXT_TOKENS);
    return { machine: device, runTurn: () => runOn(device, [...command, '--print', PROMPT]) };
  },
};

const belayIn = (mode: 'auto' | 'full', { runtime }: Testbed): Contender => ({
  name: `belay, ${mode}, ${RUNTIME_NAMES[runtime]}`,
  ours: true,
  isSandboxed: mode === 'auto',
  toStep: callBash,
  async setUp(testbed, model): Promise<Agent> {
    const machine = await testbed.machine({ model });
    const limits = { BELAY_MODEL_CONTEXT: String(CONTEXT_TOKENS), BELAY_MODEL_CALLS: String(2 * STEPS) };
    Object.assign(machine.env, limits, { BELAY_SANDBOX: '' });
    return { machine, runTurn: () => machine.output(['--new', '--mode', mode, '--once', PROMPT]) };
  },
});

export const steps: Scenario = {
  about: 'from one model call to the next, over 300 shell commands, beside Codex and pi',
  async run(testbed): Promise<Row[]> {
    const contenders = [belayIn('auto', testbed), belayIn('full', testbed), CODEX, PI];
    const between = (name: string, ratio: number): Measure => ({
      name: `From one model call to the next, ${name}`,
      unit: 'ms',
      goal: { ratio },
    });
    const [sandboxed, bare] = [between('in a sandbox', 0.5), between('with no sandbox', 1)];
    const early: Measure = { name: `The first ${ENDS} of those steps`, unit: 'ms' };
    const late: Measure = { name: `The last ${ENDS}`, unit: 'ms', goal: { ratio: 1.1, own: early } };
    const later: Measure = { name: 'A later command, with a model that takes a second', unit: 'ms' };
    const first: Measure = { name: "A conversation's first command", unit: 'ms', goal: { ratio: 1.1, own: later } };

    const runner = new ComparisonRunner(testbed);
    const longTurns = contenders.map((contender) => ({
      contender,
      measures: [contender.isSandboxed ? sandboxed : bare, early, late],
      async prepare(): Promise<Sampler> {
        const timeTurn = await prepare(testbed, contender, STEPS, 0);
        return () => timeTurn().then((all) => [all, all.slice(0, ENDS), all.slice(-ENDS)].map(median));
      },
    }));
    await runner.run(longTurns, { runs: RUNS });
    const slowTurns = contenders.map((contender) => ({
      contender,
      measures: [later, first],
      async prepare(): Promise<Sampler> {
        const timeTurn = await prepare(testbed, contender, 2, THINKING_MS);
        await timeTurn();
        return () => timeTurn().then((times) => times.reverse());
      },
    }));
    await runner.run(slowTurns, { runs: 2 * RUNS - 1 });
    const floor = await measureStepFloor(await testbed.machine());
    return [...runner.results([sandboxed, bare, early, late, later, first]), ...floor];
  },
};

/** Returns a function that runs a turn of `count` commands, and resolves with the time that each added. */
async function prepare(
  testbed: Testbed,
  contender: Contender,
  count: number,
  thinkingMs: number,
): Promise<() => Promise<number[]>> {
  // Each command prints 400 different numbers of four digits, so that none looks like a repeat.
  const ranges = Array.from({ length: count }, (_, index) => [1000 + index, 1399 + index] as const);
  const script = ranges.map(([from, to]) => contender.toStep(`seq ${from} ${to}`));
  const model = testbed.own(await startTimedModel([...script, { text: 'Done.' }], thinkingMs));
  const { machine, runTurn } = await contender.setUp(testbed, model);
  copyOwnRepository(machine.workspace);
  // Git reads a file's content every time if the file is no older than the index, in whole seconds.
  await sleep(1000);
  return async () => {
    await runTurn();
    const times = model.takeTimes();
    const results = model.lastRequest()?.messages.filter(({ role }) => role === 'tool') ?? [];
    const hasAllOutput = ranges.every(([, to], index) => String(results[index]?.content).includes(`${to - 1}\n${to}`));
    if (times.length !== count + 1 || !hasAllOutput) throw new Error("The model did not get every command's output.");
    return times.slice(1).map(({ askedAt }, index) => askedAt - Number(times[index]?.answeredAt));
  };
}
