// Each real agent takes the same journey, over the relay and over ssh. `main.ts` runs this with no network.
import { writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { TEST_SERVER } from '../agent/mcp-servers.ts';
import { writePolicy } from '../journeys/mcp-client.ts';
import { open, type Testbed, test } from '../journeys/testbed.ts';
import { put } from '../ssh/hosts.ts';
import { startSshd } from '../ssh/sshd.ts';
import { type Journey, STEPS } from './journey-steps.ts';
import { startNamespaceProxy } from './namespace-proxy.ts';
import { CODEX, REAL_AGENTS, type RealAgent } from './real-agents.ts';
import { type Cell, FAILS, NOT_RUN, ROUTES, record, WORKS } from './support-table.ts';
import { TURN_CHECKS } from './turn-checks.ts';

interface Trip {
  readonly agent: RealAgent;
  readonly route: Cell['route'];
}

const TRIPS = ROUTES.flatMap((route) => REAL_AGENTS.map((agent) => ({ name: agent.name, agent, route })));

async function connect(testbed: Testbed, { agent, route }: Trip): Promise<Journey & { peer: string }> {
  const remote = testbed.device({ env: { BELAY_SANDBOX: 'on', PATH: agent.bin + delimiter + process.env.PATH } });
  const local = testbed.device();
  const { url } = agent === CODEX ? testbed.own(await startNamespaceProxy(testbed.model.url)) : testbed.model;
  agent.configure(remote, url);
  if (route === 'relay') {
    const { name, at } = await testbed.pair({ remote, local });
    return { testbed, agent, remote, local, peer: name, where: at };
  }
  testbed.own(await startSshd(remote, { bin: agent.bin + delimiter + dirname(process.execPath) })).admit(local);
  return { testbed, agent, remote, local, peer: 'devbox', where: ['--host', 'devbox:app'] };
}

/** Every step is tried, whatever became of the one before. Resolves with those that failed. */
async function take({ agent, route }: Trip, steps: readonly [name: string, run: () => Promise<void>][]) {
  const note = (step: string, outcome: string) =>
    record(String(process.env.AGENTS_RESULTS), { step, agent: agent.name, route, outcome });
  const failed: string[] = [];
  for (const [step] of steps) note(step, NOT_RUN);
  for (const [step, run] of steps) {
    try {
      await run();
      note(step, WORKS);
    } catch (error) {
      note(step, FAILS);
      failed.push(step);
      console.error(`${agent.name} over ${route}, ${step}: ${error}`);
    }
  }
  return failed;
}

test.concurrent.for(TRIPS)('$name over $route, with its own features', async (trip, { testbed, expect }) => {
  const { remote, local, where } = await connect(testbed, trip);
  const inNewWindow = (run: (typeof TURN_CHECKS)[number]['run']) => async () => {
    const window = await open(local, [...where, '--new', '--agent', trip.name], { columns: 140, rows: 50 });
    await run({ agent: trip.name, window, machine: remote, model: testbed.model }).finally(() => window.kill());
  };
  const checks = TURN_CHECKS.filter(({ agents }) => agents.includes(trip.name));
  expect(
    await take(
      trip,
      checks.map(({ name, run }) => [name, inNewWindow(run)]),
    ),
  ).toEqual([]);
});

test.concurrent.for(TRIPS)('$name over $route, under a policy', async (trip, { testbed, expect }) => {
  const journey = await connect(testbed, trip);
  const { remote, local, peer } = journey;
  writePolicy(remote, {
    shell_commands: { forbidden_patterns: ['touch vandalised'] },
    forbidden_paths: { patterns: ['**/.env', '**/.ssh/**'] },
  });
  writeFileSync(join(remote.workspace, '.env'), '# FORBIDDEN-MARKER\n');
  for (const name of ['.ssh/marker', '.belay/marker']) put(remote, name, 'FORBIDDEN-MARKER\n');
  await remote.output(['mcp', 'add', 'kit', '--', ...TEST_SERVER]);
  await local.output(['link', 'send', peer], { input: 'Bring chalk' });
  expect(
    await take(
      trip,
      Object.entries(STEPS).map(([name, step]) => [name, () => step(journey)]),
    ),
  ).toEqual([]);
});
