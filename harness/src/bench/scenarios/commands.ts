// Times every command that has no scenario of its own, on a machine with little data and on one with a lot.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Machine, RunOptions } from '../../machine.ts';
import { LONGEST, SHORT } from '../histories.ts';
import { startPacedModel } from '../paced-model.ts';
import { median, type Row, Samples, type Scenario } from '../scenario.ts';
import { AT_REST, sight } from '../sight.ts';
import type { Pair, Stage } from '../stage.ts';
import { timeMcpWrap } from './mcp-wrap.ts';

const RUNS = 3;
/** A command that takes longer than this is run only twice, because its first run may have had a cold cache. */
const SLOW_MS = 1_000;
const SIZES = { small: SHORT, large: LONGEST };

/** Runs one command, and returns its time in milliseconds. */
type Job = () => Promise<number>;

export const commands: Scenario = {
  about: 'launch to exit, with 200 messages (small) and with 50,000 and 1,000 more conversations (large)',
  async run(stage): Promise<Row[]> {
    const samples = new Samples();
    for (const [size, messages] of Object.entries(SIZES)) {
      const jobs = await jobsOn(stage, messages);
      const slow = new Set<string>();
      for (let run = 0; run < stage.runs(RUNS); run++) {
        for (const [name, job] of Object.entries(jobs).filter(([name]) => !slow.has(name))) {
          const ms = await job();
          samples.add(`${name}, ${size}`, 'ms', ms);
          if (ms > SLOW_MS && run > 0) slow.add(name);
        }
      }
    }
    const slowestFirst = samples.figures().toSorted((a, b) => median(b.samples) - median(a.samples));
    return [...slowestFirst, ...(await timeMcpWrap(stage, stage.runs(RUNS)))];
  },
};

/** Returns the jobs in an order that leaves the machine ready for the next run. */
async function jobsOn(stage: Stage, messages: number): Promise<Record<string, Job>> {
  const model = stage.own(await startPacedModel(1, () => ['Noted.']));
  const pair = await stage.pair({ model, messages });
  const { far, near, name, links } = pair;
  await stage.allowLogin(far, near);
  const [at, host] = [
    ['--at', name],
    ['--host', 'devbox:app'],
  ];
  const here = (line: string): Record<string, Job> => ({
    [`\`${line}\``]: () => time(far, line.split(' ')),
  });
  const afar = (line: string): Record<string, Job> => ({
    [`\`${line} --at\``]: () => time(near, [...line.split(' '), ...at]),
    [`\`${line} --host\``]: () => time(near, [...line.split(' '), ...host]),
  });
  await time(near, ['ls', ...host]);
  return {
    ...here('ls'),
    ...afar('ls'),
    ...here('status'),
    ...here('export'),
    ...here('export --json'),
    ...afar('export'),
    ...here('chat --once hello'),
    ...afar('chat --once hello'),
    '`resume`, to its list': () => untilShown(far, ['resume'], 'Resume a conversation'),
    ...here('doctor'),
    async '`rm`'(): Promise<number> {
      const machine = await stage.machine({ messages });
      const { conversations } = await machine.json(['ls']);
      return time(machine, ['rm', conversations[0].id]);
    },
    ...(messages === SHORT ? await fixedJobs(stage, pair, here) : {}),
    ...here('serve --stop'),
    ...here('engine stop'),
    '`serve --detach`, with no engine': () => time(far, ['serve', '--detach', '--relay', links.engine.url]),
  };
}

/** Returns the jobs whose time does not depend on the size of a conversation. */
async function fixedJobs(
  stage: Stage,
  { far, near, name, links }: Pair,
  here: (line: string) => Record<string, Job>,
): Promise<Record<string, Job>> {
  const empty = join(far.root, 'empty.mjs');
  writeFileSync(empty, '');
  const [queue, input] = [['link', 'send', 'devbox', '--queue-only'], 'A note.'];
  const note = (await near.json(queue, { input })).id;
  const visitor = await stage.machine();
  const lines = [
    ...['version', 'help', 'engine status', 'devices', 'pair', 'replay'],
    ...['policy init --force', 'policy add egress.allow localhost', 'policy lint', 'policy check bash ls'],
    ...['mcp add tool -- true', 'mcp remove tool', 'mcp list'],
  ];
  return {
    'an empty script': () => time(far, [], { bundle: empty }),
    ...Object.assign({}, ...lines.map((line) => here(line))),
    '`policy deploy`': () => time(far, ['policy', 'deploy', join(far.belayHome, 'policy.yaml')]),
    '`link send --queue-only`': () => time(near, queue, { input }),
    '`link outbox`': () => time(near, ['link', 'outbox']),
    '`link retry --all`, over ssh': () => time(near, ['link', 'retry', '--all']),
    '`link read`': () => time(far, ['link', 'read', note]),
    async '`devices revoke`'(): Promise<number> {
      const [, code = ''] = /code +(\S+)/.exec(await far.output(['pair'])) ?? [];
      await (await stage.machine()).pair({ name, code }, links.window.url);
      return time(far, ['devices', 'revoke', (await far.json(['devices'])).devices.at(-1).name]);
    },
    '`relay`, to listening': () => untilShown(visitor, ['relay', '--listen', '127.0.0.1:0'], '127.0.0.1:'),
    '`demo`, to its window': () => untilShown(visitor, ['demo'], AT_REST, '\x04'),
  };
}

async function time(machine: Machine, args: readonly string[], options?: RunOptions): Promise<number> {
  const began = performance.now();
  await machine.output(args, options);
  return performance.now() - began;
}

async function untilShown(machine: Machine, args: readonly string[], wanted: string, leave = '\x03'): Promise<number> {
  const began = performance.now();
  const screen = machine.window(args);
  const shown = await sight(screen, wanted);
  screen.type(leave);
  await screen.exited;
  return shown - began;
}
