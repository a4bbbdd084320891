// Measures opening a conversation and typing in it when the engine is a 200 ms round trip away.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Measure } from '../comparison.ts';
import { ComparisonRunner, lazily, type Sampler, type Trial } from '../comparison-runner.ts';
import { REMOTE_PEERS } from '../contenders/all.ts';
import { belay } from '../contenders/belay.ts';
import { type Contender, ECHO_KEY, openWindow, type Setup } from '../contenders/contender.ts';
import { deleteReplicas, SHORT } from '../histories.ts';
import { startPacedModel } from '../model/paced-model.ts';
import type { Row, Scenario } from '../scenario.ts';
import { waitForScreen } from '../screen/wait.ts';

const ROUND_TRIP_MS = 200;
/** mosh starts to echo keys locally only after it has seen the server echo some. */
const WARM_UP_KEYS = 4;
const BETWEEN_KEYS_MS = 25;

const LAUNCH = 'Launch to last message at a 200 ms round trip';
const REPLICA: Measure = { name: `${LAUNCH}, from the replica`, unit: 'ms', goal: { ratio: 0.25 } };
const NO_REPLICA: Measure = {
  name: `${LAUNCH}, with no replica`,
  unit: 'ms',
  goal: { ratio: 0.5, appliesTo: (name) => name.includes('relay') },
};
const ECHO: Measure = { name: 'Key echo at a 200 ms round trip', unit: 'ms', goal: { ratio: 1 } };

interface Case {
  readonly contender: Contender;
  setup(): Promise<Setup>;
}

export const highLatency: Scenario = {
  about: 'opening 200 messages, and typing, a 200 ms round trip from the engine',
  bothRuntimes: true,
  async run(testbed): Promise<Row[]> {
    const model = testbed.own(await startPacedModel(1, () => []));
    const cases = [...belay('relay'), ...belay('ssh'), ...REMOTE_PEERS].map((contender: Contender) => ({
      contender,
      setup: lazily(async () => {
        const setup = await contender.setUp(testbed, { model, messages: SHORT });
        await (await openWindow(testbed, setup, SHORT)).close();
        setup.proxy?.delay(ROUND_TRIP_MS);
        return setup;
      }),
    }));

    const launchTrial = ({ contender, setup }: Case): Trial => ({
      contender,
      measures: [NO_REPLICA, REPLICA],
      async prepare(): Promise<Sampler> {
        const ready = await setup();
        async function time(): Promise<number> {
          const window = await openWindow(testbed, ready, SHORT);
          await window.close();
          return window.shownMs;
        }
        return async () => {
          if (contender.ours) deleteReplicas(ready.device);
          const first = await time();
          // No peer keeps a replica, so one launch counts for both measures.
          return [first, contender.ours ? await time() : first];
        };
      },
    });

    const typingTrial = ({ contender, setup }: Case): Trial => ({
      contender,
      measures: [ECHO],
      async prepare(): Promise<Sampler> {
        const { screen } = (await openWindow(testbed, await setup(), SHORT)).pane;
        let keys = 0;
        async function press(): Promise<number[]> {
          await sleep(BETWEEN_KEYS_MS);
          const pressed = performance.now();
          screen.type(ECHO_KEY);
          return [(await waitForScreen(screen, ECHO_KEY.repeat(++keys))) - pressed];
        }
        while (keys < WARM_UP_KEYS) await press().then(() => sleep(ROUND_TRIP_MS));
        return press;
      },
    });

    const runner = new ComparisonRunner(testbed);
    // A launch mostly waits for the network here, so two run at once.
    await runner.run(cases.map(launchTrial), { runs: 5, timeBudgetMs: 6_000, concurrency: 2 });
    await runner.run(cases.map(typingTrial), { runs: 21 });
    return runner.results([REPLICA, NO_REPLICA, ECHO]);
  },
};
