// Times every command that has no scenario of its own, on a machine with little data and on one with a lot.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Machine, RunOptions } from '../../machine.ts';
import { LONGEST, SHORT } from '../histories.ts';
import { startPacedModel } from '../model/paced-model.ts';
import { type Row, Samples, type Scenario } from '../scenario.ts';
import { waitForScreen } from '../screen/wait.ts';
import { median } from '../statistics.ts';
import type { PairedMachines, Testbed } from '../testbed.ts';
import { timeMcpWrap } from './mcp-wrap.ts';

const RUNS = 3;
/** A command that takes longer than this is run only twice, because its first run may have had a cold cache. */
const SLOW_MS = 1_000;
const SIZES = { small: SHORT, large: LONGEST };

/** Runs one command, and returns its time in milliseconds. */
type Job = () => Promise<number>;

export const commands: Scenario = {
  about: 'launch to exit, with 200 messages (small) and with 50,000 and 1,000 more conversations (large)',
  async run(testbed): Promise<Row[]> {
    const samples = new Samples();
    for (const [size, messages] of Object.entries(SIZES)) {
      const jobs = await buildJobs(testbed, messages);
      const slow = new Set<string>();
      for (let run = 0; run < testbed.runs(RUNS); run++) {
        for (const [name, job] of Object.entries(jobs).filter(([name]) => !slow.has(name))) {
          const ms = await job();
          samples.add(`${name}, ${size}`, 'ms', ms);
          if (ms > SLOW_MS && run > 0) slow.add(name);
        }
      }
    }
    const slowestFirst = samples.figures().toSorted((a, b) => median(b.samples) - median(a.samples));
    return [...slowestFirst, ...(await timeMcpWrap(testbed, testbed.runs(RUNS)))];
  },
};

/** Returns the jobs in an order that leaves the machine ready for the next run. */
async function buildJobs(testbed: Testbed, messages: number): Promise<Record<string, Job>> {
  const model = testbed.own(await startPacedModel(1, () => ['Noted.']));
  const pair = await testbed.pair({ model, messages });
  const { remote, local, name, proxies } = pair;
  await testbed.allowSsh(remote, local);
  const [at, host] = [
    ['--at', name],
    ['--host', 'devbox:app'],
  ];
  const localJob = (line: string): Record<string, Job> => ({
    [`\`${line}\``]: () => time(remote, line.split(' ')),
  });
  const remoteJobs = (line: string): Record<string, Job> => ({
    [`\`${line} --at\``]: () => time(local, [...line.split(' '), ...at]),
    [`\`${line} --host\``]: () => time(local, [...line.split(' '), ...host]),
  });
  await time(local, ['ls', ...host]);
  return {
    ...localJob('ls'),
    ...remoteJobs('ls'),
    ...localJob('status'),
    ...localJob('export'),
    ...localJob('export --json'),
    ...remoteJobs('export'),
    ...localJob('chat --once hello'),
    ...remoteJobs('chat --once hello'),
    '`resume`, to its list': () => timeUntilShown(remote, ['resume'], 'Resume a conversation'),
    ...localJob('doctor'),
    async '`rm`'(): Promise<number> {
      const machine = await testbed.machine({ messages });
      const { conversations } = await machine.json(['ls']);
      return time(machine, ['rm', conversations[0].id]);
    },
    ...(messages === SHORT ? await fixedJobs(testbed, pair, localJob) : {}),
    ...localJob('serve --stop'),
    ...localJob('engine stop'),
    '`serve --detach`, with no engine': () => time(remote, ['serve', '--detach', '--relay', proxies.engine.url]),
  };
}

/** Returns the jobs whose time does not depend on the size of a conversation. */
async function fixedJobs(
  testbed: Testbed,
  { remote, local, name, proxies }: PairedMachines,
  localJob: (line: string) => Record<string, Job>,
): Promise<Record<string, Job>> {
  const empty = join(remote.root, 'empty.mjs');
  writeFileSync(empty, '');
  const [queue, input] = [['link', 'send', 'devbox', '--queue-only'], 'A note.'];
  const note = (await local.json(queue, { input })).id;
  const freshMachine = await testbed.machine();
  const lines = [
    ...['version', 'help', 'engine status', 'devices', 'pair', 'replay'],
    ...['policy init --force', 'policy add egress.allow localhost', 'policy lint', 'policy check bash ls'],
    ...['mcp add tool -- true', 'mcp remove tool', 'mcp list'],
  ];
  return {
    'an empty script': () => time(remote, [], { bundle: empty }),
    ...Object.assign({}, ...lines.map((line) => localJob(line))),
    '`policy deploy`': () => time(remote, ['policy', 'deploy', join(remote.belayHome, 'policy.yaml')]),
    '`link send --queue-only`': () => time(local, queue, { input }),
    '`link outbox`': () => time(local, ['link', 'outbox']),
    '`link retry --all`, over ssh': () => time(local, ['link', 'retry', '--all']),
    '`link read`': () => time(remote, ['link', 'read', note]),
    async '`devices revoke`'(): Promise<number> {
      const [, code = ''] = /code +(\S+)/.exec(await remote.output(['pair'])) ?? [];
      await (await testbed.machine()).pair({ name, code }, proxies.window.url);
      return time(remote, ['devices', 'revoke', (await remote.json(['devices'])).devices.at(-1).name]);
    },
    '`relay`, to listening': () => timeUntilShown(freshMachine, ['relay', '--listen', '127.0.0.1:0'], '127.0.0.1:'),
    '`demo`, to its tasks': () => timeUntilShown(freshMachine, ['demo'], 'Press Enter'),
  };
}

async function time(machine: Machine, args: readonly string[], options?: RunOptions): Promise<number> {
  const began = performance.now();
  await machine.output(args, options);
  return performance.now() - began;
}

async function timeUntilShown(machine: Machine, args: readonly string[], wanted: string): Promise<number> {
  const began = performance.now();
  const screen = machine.window(args);
  const shown = await waitForScreen(screen, wanted);
  screen.type('\x03');
  await screen.exited;
  return shown - began;
}
