// The benchmark's command: `nx run harness:bench -- [SCENARIO]... [--runtime node|deno]`.
import { parseArgs } from 'node:util';
import { RUNTIMES, type Runtime } from '../machine.ts';
import { Firewall, rerunInNamespace } from './firewall.ts';
import { Histories } from './histories.ts';
import { describeHost, describeLoad, describeRow } from './report.ts';
import type { Scenario } from './scenario.ts';
import { handOff } from './scenarios/hand-off.ts';
import { idle } from './scenarios/idle.ts';
import { memory } from './scenarios/memory.ts';
import { open } from './scenarios/open.ts';
import { outage } from './scenarios/outage.ts';
import { reset } from './scenarios/reset.ts';
import { start } from './scenarios/start.ts';
import { stream } from './scenarios/stream.ts';
import { Stage } from './stage.ts';

const SCENARIOS: Readonly<Record<string, Scenario>> = {
  start,
  open,
  stream,
  memory,
  reset,
  'hand-off': handOff,
  outage,
  idle,
};

interface Choice {
  readonly runtime: Runtime;
  readonly scenarios: readonly (readonly [string, Scenario])[];
}

function choose(): Choice | undefined {
  try {
    const options = { runtime: { type: 'string', default: 'node' } } as const;
    const { values, positionals: names } = parseArgs({ options, allowPositionals: true });
    const runtime = RUNTIMES.find((each) => each === values.runtime);
    const scenarios = Object.entries(SCENARIOS).filter(([name]) => names.length === 0 || names.includes(name));
    return runtime && names.every((name) => Object.hasOwn(SCENARIOS, name)) ? { runtime, scenarios } : undefined;
  } catch {
    return undefined;
  }
}

/** Resolves with 1 if a scenario failed. A missed target is a finding, and no failure. */
async function bench({ runtime, scenarios }: Choice): Promise<number> {
  const histories = new Histories();
  const firewall = Firewall.ofOwnNamespace();
  const stages = new Set<Stage>();
  let status = 0;

  async function play([name, scenario]: Choice['scenarios'][number]): Promise<void> {
    const stage = new Stage({ runtime, histories, firewall });
    const began = performance.now();
    stages.add(stage);
    const rows = await scenario.run(stage).catch((error: Error) => {
      status = 1;
      return [`FAILED: ${error.stack}`];
    });
    await stage.close();
    const seconds = Math.round((performance.now() - began) / 1000);
    console.log(
      [`\n${name}: ${scenario.about} (${seconds} s, ${describeLoad()})`, ...rows.map(describeRow)].join('\n'),
    );
  }

  // Engines are detached, so an interrupt would not reach them.
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, async () => {
      await Promise.all([...stages].map((stage) => stage.close()));
      process.exit(1);
    });
  }
  console.log(`${describeHost(runtime)}, ${describeLoad()}\nEach figure is a median, with its range.`);
  for (const entry of scenarios.filter(([, { waits }]) => !waits)) await play(entry);
  await Promise.all(scenarios.filter(([, { waits }]) => waits).map(play));
  return status;
}

const choice = choose();
if (choice) {
  process.exitCode = (await rerunInNamespace()) ?? (await bench(choice));
} else {
  console.error(`Usage: nx run harness:bench -- [SCENARIO]... [--runtime ${RUNTIMES.join('|')}]\n`);
  for (const [name, { about }] of Object.entries(SCENARIOS)) console.error(`  ${name.padEnd(10)}${about}`);
  process.exitCode = 2;
}
