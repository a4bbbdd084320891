// Measures one engine under load from many windows, and from many conversations.

import { tokenDelays } from '../contenders/broadcast.ts';
import { HeadlessWindow, localTransportTo, openPassiveWindow } from '../contenders/headless.ts';
import { startPacedModel } from '../model/paced-model.ts';
import { generateReply, TOKENS, TOKENS_PER_SECOND } from '../model/reply.ts';
import { cpuMs, memoryMiB } from '../process-usage.ts';
import { type Figure, type Row, Samples, type Scenario, withLimit } from '../scenario.ts';
import { percentile } from '../statistics.ts';

const WINDOWS = 1_000;
/** The last windows to join, which are also served last, are full clients. Token delay is measured at them. */
const MEASURED_WINDOWS = 10;
const OPENING_CONCURRENCY = 30;
const WINDOWS_TOKENS = 400;
const CONVERSATIONS = 20;
const LIMIT_MIB = 130;

export const windows: Scenario = {
  about: '1,000 windows on one conversation, and 400 tokens to all of them',
  async run(testbed): Promise<Row[]> {
    const reply = generateReply(testbed.seed, 1, WINDOWS_TOKENS);
    const answer = (request: string): readonly string[] => (request.includes('"go on"') ? reply.tokens : ['Hello.']);
    const model = testbed.own(await startPacedModel(TOKENS_PER_SECOND, answer));
    const machine = await testbed.machine({ model });
    await machine.output(['chat', '--once', 'hello']);
    const engine = Number(await machine.enginePid());
    const [transport, dir] = [localTransportTo(machine), machine.workspace];
    const samples = new Samples();

    const [began, idle] = [performance.now(), cpuMs(engine)];
    for (let opened = 0; opened < WINDOWS - MEASURED_WINDOWS; opened += OPENING_CONCURRENCY) {
      await Promise.all(Array.from({ length: OPENING_CONCURRENCY }, () => openPassiveWindow(testbed, transport, dir)));
    }
    const measured: HeadlessWindow[] = [];
    while (measured.length < MEASURED_WINDOWS) {
      const dialled = performance.now();
      measured.push(await HeadlessWindow.open(testbed, transport, { mode: 'latest', dir }));
      samples.add('opening one of the last', 'ms', performance.now() - dialled);
    }
    samples.add(`opening them all, ${OPENING_CONCURRENCY} at a time`, 's', (performance.now() - began) / 1000);
    samples.add('CPU of the engine for that', 'ms', cpuMs(engine) - idle);

    const arrivals = measured.map((window) => window.expect(reply));
    const before = cpuMs(engine);
    await measured.at(-1)?.send('go on');
    const delays = await tokenDelays(arrivals, () => model.sentAt);
    samples.add('CPU of the engine for each token', 'ms', (cpuMs(engine) - before) / WINDOWS_TOKENS);
    return [...samples.figures(), ...delayFigures(delays), peakMemory(engine)];
  },
};

export const conversations: Scenario = {
  about: '20 conversations on one engine, each streaming the reply to a window',
  async run(testbed): Promise<Row[]> {
    const replies = Array.from({ length: CONVERSATIONS }, (_, turn) => generateReply(testbed.seed, turn, TOKENS));
    const sent = new Map<number, readonly number[]>();
    const model = testbed.own(
      await startPacedModel(TOKENS_PER_SECOND, (request, sentAt) => {
        const turn = Number(/give reply (\d+)/.exec(request)?.[1]);
        sent.set(turn, sentAt);
        return replies[turn]?.tokens ?? ['Hello.'];
      }),
    );
    const machine = await testbed.machine({ model });
    await machine.output(['chat', '--once', 'hello']);
    const engine = Number(await machine.enginePid());
    const before = cpuMs(engine);
    const delays = await Promise.all(
      replies.map(async (reply, turn) => {
        const window = await HeadlessWindow.open(testbed, localTransportTo(machine), {
          mode: 'new',
          dir: machine.workspace,
        });
        const arrivals = window.expect(reply);
        await window.send(`give reply ${turn}`);
        return tokenDelays([arrivals], () => sent.get(turn) ?? []);
      }),
    );
    const cpu = { name: 'CPU of the engine, for all 20', unit: 'ms', samples: [cpuMs(engine) - before] };
    return [cpu, ...delayFigures(delays.flat()), peakMemory(engine)];
  },
};

const delayFigures = (delays: readonly number[]): Figure[] => [
  { name: 'token delay at the median', unit: 'ms', samples: [percentile(delays, 50)] },
  { name: 'token delay at the 99th percentile', unit: 'ms', samples: [percentile(delays, 99)] },
];

const peakMemory = (pid: number): Figure =>
  withLimit(LIMIT_MIB, { name: 'peak memory of the engine', unit: 'MiB', samples: [memoryMiB(pid).peak] });
