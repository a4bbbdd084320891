// Measures opening a conversation and typing in it when the engine is a 200 ms round trip away.
import { setTimeout as sleep } from 'node:timers/promises';
import { REMOTE_PEERS } from '../contenders/all.ts';
import { belay } from '../contenders/belay.ts';
import { type Contender, KEY, openWindow, type Rig } from '../contenders/contender.ts';
import type { Measure } from '../contest.ts';
import { forgetReplicas, SHORT } from '../histories.ts';
import { startPacedModel } from '../paced-model.ts';
import { lazily, Race, type Sampler, type Trial } from '../race.ts';
import type { Row, Scenario } from '../scenario.ts';
import { sight } from '../sight.ts';

const ROUND_TRIP_MS = 200;
/** mosh starts to echo keys locally only after it has seen the server echo some. */
const WARM_UP_KEYS = 4;
const BETWEEN_KEYS_MS = 25;

const LAUNCH = 'Launch to last message at a 200 ms round trip';
const REPLICA: Measure = { name: `${LAUNCH}, from the replica`, unit: 'ms', goal: { ratio: 0.25 } };
const NO_REPLICA: Measure = {
  name: `${LAUNCH}, with no replica`,
  unit: 'ms',
  goal: { ratio: 0.5, holds: (name) => name.includes('relay') },
};
const ECHO: Measure = { name: 'Key echo at a 200 ms round trip', unit: 'ms', goal: { ratio: 1 } };

interface Case {
  readonly who: Contender;
  rig(): Promise<Rig>;
}

export const far: Scenario = {
  about: 'opening 200 messages, and typing, a 200 ms round trip from the engine',
  bothRuntimes: true,
  async run(stage): Promise<Row[]> {
    const model = stage.own(await startPacedModel(1, () => []));
    const cases = [...belay('relay'), ...belay('ssh'), ...REMOTE_PEERS].map((who: Contender) => ({
      who,
      rig: lazily(async () => {
        const rig = await who.set(stage, { model, messages: SHORT });
        await (await openWindow(stage, rig, SHORT)).close();
        rig.link?.delay(ROUND_TRIP_MS);
        return rig;
      }),
    }));

    const launching = ({ who, rig }: Case): Trial => ({
      who,
      measures: [NO_REPLICA, REPLICA],
      async prepare(): Promise<Sampler> {
        const set = await rig();
        async function time(): Promise<number> {
          const window = await openWindow(stage, set, SHORT);
          await window.close();
          return window.shownMs;
        }
        return async () => {
          if (who.ours) forgetReplicas(set.device);
          const first = await time();
          // No peer keeps a replica, so one launch counts for both measures.
          return [first, who.ours ? await time() : first];
        };
      },
    });

    const typing = ({ who, rig }: Case): Trial => ({
      who,
      measures: [ECHO],
      async prepare(): Promise<Sampler> {
        const { screen } = (await openWindow(stage, await rig(), SHORT)).pane;
        let keys = 0;
        async function press(): Promise<number[]> {
          await sleep(BETWEEN_KEYS_MS);
          const pressed = performance.now();
          screen.type(KEY);
          return [(await sight(screen, KEY.repeat(++keys))) - pressed];
        }
        while (keys < WARM_UP_KEYS) await press().then(() => sleep(ROUND_TRIP_MS));
        return press;
      },
    });

    const race = new Race(stage);
    // A launch mostly waits for the network here, so two run at once.
    await race.run(cases.map(launching), { runs: 5, enoughMs: 6_000, abreast: 2 });
    await race.run(cases.map(typing), { runs: 21 });
    return race.results([REPLICA, NO_REPLICA, ECHO]);
  },
};
