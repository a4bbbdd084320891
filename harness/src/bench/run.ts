// Runs the selected scenarios, and saves and prints their results.
import { loadavg } from 'node:os';
import { BUNDLE } from '../machine.ts';
import type { Choice } from './choice.ts';
import { seedOpenCode } from './contenders/opencode.ts';
import { Firewall } from './firewall.ts';
import { Histories, LONG, LONGEST, SHORT } from './histories.ts';
import { describeHost } from './results/host.ts';
import { evidence, report } from './results/report.ts';
import { isContest, keep, type Result } from './results/result.ts';
import type { Row } from './scenario.ts';
import { Stage } from './stage.ts';

/** Returns the exit status, which is 1 if belay failed anywhere. A missed target is not a failure. */
export async function run(choice: Choice): Promise<number> {
  const { scenarios, seed } = choice;
  const [histories, firewall, host] = [new Histories(), Firewall.ofOwnNamespace(), describeHost()];
  if (choice.peers && !firewall) {
    console.error(`Peers run only where they can reach nothing but loopback, and that needs ${Firewall.NEEDS}.`);
    return 1;
  }
  const stages = new Set<Stage>();
  let status = 0;

  async function onStage<T>(job: (stage: Stage) => Promise<T>): Promise<T> {
    const stage = new Stage({ ...choice, histories, firewall });
    stages.add(stage);
    return job(stage).finally(() => stage.close());
  }

  async function play([name, scenario]: Choice['scenarios'][number]): Promise<void> {
    const began = performance.now();
    const rows = await onStage((stage) => scenario.run(stage)).catch((error: Error) => error);
    if (rows instanceof Error || rows.some(hasOurFailure)) status = 1;
    if (rows instanceof Error) return console.log(`\n${name}: FAILED: ${rows.stack}`);
    const result: Result = {
      scenario: name,
      about: scenario.about,
      runtime: scenario.bothRuntimes ? undefined : choice.runtime,
      host,
      seed,
      seconds: Math.round((performance.now() - began) / 1000),
      load: Number(loadavg()[0]?.toFixed(1)),
      rows,
    };
    keep('latest', result);
    if (choice.publish && !rows.some(hasOurFailure)) keep('published', result);
    console.log([report(result), ...(choice.verbose ? evidence(result) : [])].join('\n'));
  }

  async function prepare(stage: Stage): Promise<void> {
    await stage.relay();
    await stage.makeHistories([SHORT, LONG, LONGEST]);
    // If this fails, each scenario that measures OpenCode tries again and reports the error.
    if (choice.peers) for (const messages of [SHORT, LONG]) await seedOpenCode(stage, messages).catch(() => {});
  }

  // Engines are detached processes, so a signal to this one would not stop them.
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, async () => {
      await Promise.all([...stages].map((stage) => stage.close()));
      process.exit(1);
    });
  }
  if (choice.prepare) return onStage(prepare).then(() => 0);
  console.log(`${BUNDLE}\n${host}, seed ${seed}\nEach figure is a median, with its range.`);
  for (const entry of scenarios.filter(([, { waits }]) => !waits)) await play(entry);
  await Promise.all(scenarios.filter(([, { waits }]) => waits).map(play));
  console.log(`\nThat took ${Math.round(performance.now() / 1000)} s.`);
  return status;
}

const hasOurFailure = (row: Row): boolean =>
  isContest(row) && row.standings.some(({ ours, failure }) => ours && failure !== undefined);
