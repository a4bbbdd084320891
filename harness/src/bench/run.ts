// Runs the selected scenarios, and saves and prints their results.
import { loadavg } from 'node:os';
import { BUNDLE } from '../machine.ts';
import type { RunOptions } from './arguments.ts';
import { seedOpenCode } from './contenders/opencode.ts';
import { Firewall } from './firewall.ts';
import { Histories, LONG, LONGEST, SHORT } from './histories.ts';
import { describeHost } from './results/host.ts';
import { isComparison, type Result, saveResult } from './results/result.ts';
import { failureDetails, formatReport } from './results/terminal-report.ts';
import type { Row } from './scenario.ts';
import { Testbed } from './testbed.ts';

/** Returns the exit status, which is 1 if belay failed anywhere. A missed target is not a failure. */
export async function runScenarios(options: RunOptions): Promise<number> {
  const { scenarios, seed } = options;
  const [histories, firewall, host] = [new Histories(), Firewall.ofOwnNamespace(), describeHost()];
  if (options.peers && !firewall) {
    console.error(`Peers run only where they can reach nothing but loopback, and that needs ${Firewall.NEEDS}.`);
    return 1;
  }
  const testbeds = new Set<Testbed>();
  let status = 0;

  async function withTestbed<T>(job: (testbed: Testbed) => Promise<T>): Promise<T> {
    const testbed = new Testbed({ ...options, histories, firewall });
    testbeds.add(testbed);
    return job(testbed).finally(() => testbed.close());
  }

  async function runScenario([name, scenario]: RunOptions['scenarios'][number]): Promise<void> {
    const began = performance.now();
    const rows = await withTestbed((testbed) => scenario.run(testbed)).catch((error: Error) => error);
    if (rows instanceof Error || rows.some(hasBelayFailure)) status = 1;
    if (rows instanceof Error) return console.log(`\n${name}: FAILED: ${rows.stack}`);
    const result: Result = {
      scenario: name,
      about: scenario.about,
      runtime: scenario.bothRuntimes ? undefined : options.runtime,
      host,
      seed,
      seconds: Math.round((performance.now() - began) / 1000),
      load: Number(loadavg()[0]?.toFixed(1)),
      rows,
    };
    saveResult('latest', result);
    if (options.publish && !rows.some(hasBelayFailure)) saveResult('published', result);
    console.log([formatReport(result), ...(options.verbose ? failureDetails(result) : [])].join('\n'));
  }

  async function prepare(testbed: Testbed): Promise<void> {
    await testbed.relay();
    await testbed.makeHistories([SHORT, LONG, LONGEST]);
    // If this fails, each scenario that measures OpenCode tries again and reports the error.
    if (options.peers) for (const messages of [SHORT, LONG]) await seedOpenCode(testbed, messages).catch(() => {});
  }

  // Engines are detached processes, so a signal to this one would not stop them.
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, async () => {
      await Promise.all([...testbeds].map((testbed) => testbed.close()));
      process.exit(1);
    });
  }
  if (options.prepare) return withTestbed(prepare).then(() => 0);
  console.log(`${BUNDLE}\n${host}, seed ${seed}\nEach figure is a median, with its range.`);
  for (const entry of scenarios.filter(([, { mostlyWaits }]) => !mostlyWaits)) await runScenario(entry);
  await Promise.all(scenarios.filter(([, { mostlyWaits }]) => mostlyWaits).map(runScenario));
  console.log(`\nThat took ${Math.round(performance.now() / 1000)} s.`);
  return status;
}

const hasBelayFailure = (row: Row): boolean =>
  isComparison(row) && row.standings.some(({ ours, failure }) => ours && failure !== undefined);
