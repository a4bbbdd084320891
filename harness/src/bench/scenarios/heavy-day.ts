// Estimates how much of Cloudflare's free plan a heavy day uses, by counting the messages that a real relay receives.
import { setTimeout as sleep } from 'node:timers/promises';
import { BEAT_MS } from '@belay/wire';
import type { Screen } from '../../screen.ts';
import { startTap } from '../../tap.ts';
import { startPacedModel } from '../model/paced-model.ts';
import { generateReply } from '../model/reply.ts';
import { type Figure, type Row, Samples, type Scenario } from '../scenario.ts';
import { IDLE_PROMPT, waitForScreen } from '../screen/wait.ts';
import type { Testbed } from '../testbed.ts';

const DAY = { seconds: 8 * 3600, tokens: 200_000, windows: 3, turns: 100, keys: 20_000, dials: 100 };
const FREE = { requests: 100_000, gbSeconds: 13_000 };
const MESSAGES_PER_REQUEST = 20;
const OBJECT_GB = 0.128;
const AWAKE_AFTER_S = 10;
/** Tokens a second. A slow model costs more messages, because updates are sent at a fixed rate. */
const PACES = [200, 50];
const KEY_MS = 200;
const SLOW_KEY_MS = 333;
const MESSAGE = 'please go on with the next part, and run the tests afterwards ';
const SETTLE_MS = BEAT_MS + 500;

export const heavyDay: Scenario = {
  about: '8 hours, 200,000 tokens in 100 turns, 20,000 keys, 100 dials and three windows, from counted messages',
  mostlyWaits: true,
  async run(testbed): Promise<Row[]> {
    const figures: Figure[] = [];
    for (const pace of PACES) figures.push(...(await measure(testbed, pace)));
    return figures;
  },
};

async function measure(testbed: Testbed, pace: number): Promise<Figure[]> {
  const reply = generateReply(testbed.seed, 1, DAY.tokens / DAY.turns);
  const model = testbed.own(await startPacedModel(pace, () => reply.tokens));
  const tap = testbed.own(await startTap((await testbed.relay()).url));
  const { window } = await testbed.pair({ model, through: tap });

  /** Pings are not counted, because Cloudflare answers them free of charge. */
  async function count(job: () => Promise<unknown>): Promise<number> {
    tap.clear();
    await job();
    await sleep(SETTLE_MS);
    return tap.messages({ direction: 'up' }).filter(({ data }) => data !== 'ping').length;
  }
  const screens: Screen[] = [];
  const opening = await count(async () => {
    while (screens.length < DAY.windows) {
      screens.unshift(window('relay'));
      await waitForScreen(screens[0] as Screen, IDLE_PROMPT);
    }
  });
  const screen = screens[0] as Screen;
  const countKeys = async (typist: Screen, gapMs: number): Promise<number> => {
    const typing = await count(async () => {
      for (const key of MESSAGE) await sleep(gapMs, typist.type(key));
    });
    return typing / MESSAGE.length;
  };
  const [perKey, perSlowKey] = [await countKeys(screen, KEY_MS), await countKeys(screen, SLOW_KEY_MS)];
  const streaming = await count(() => {
    screen.type('\r');
    return waitForScreen(screen, reply.ending);
  });

  const local = window('local');
  await count(() => waitForScreen(local, IDLE_PROMPT));
  const perLocalKey = await countKeys(local, KEY_MS);

  const [perDial, perToken] = [opening / DAY.windows, streaming / reply.tokens.length];
  const messages = perDial * DAY.dials + perKey * DAY.keys + perToken * DAY.tokens;
  const busyS = DAY.tokens / pace + (DAY.keys * KEY_MS) / 1000 + (2 * DAY.turns + DAY.dials) * AWAKE_AFTER_S;
  const requests = (perRequest: number): number => (100 * (DAY.dials + messages / perRequest)) / FREE.requests;
  const samples = new Samples();
  const add = (name: string, unit: string, sample: number): void =>
    samples.add(`${pace} tokens a second: ${name}`, unit, sample);
  add('messages to the relay for each token', '', perToken);
  add('for each key', '', perKey);
  add('for each key, at three a second', '', perSlowKey);
  add("for each key in a window on the engine's machine", '', perLocalKey);
  add('for each dial', '', perDial);
  add('in the day', '', messages);
  add('share of the requests, billed 20 to 1', '%', requests(MESSAGES_PER_REQUEST));
  add('share of the requests, if the free plan counts every message', '%', requests(1));
  add('share of the duration', '%', (100 * Math.min(busyS, DAY.seconds) * OBJECT_GB) / FREE.gbSeconds);
  return samples.figures();
}
