// Checks that taking the keyboard from another window costs one round trip.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Row, Samples, type Scenario, under } from '../scenario.ts';
import { AT_REST, sight } from '../sight.ts';

const RUNS = 9;
const ROUND_TRIP_MS = 200;
const WATCHING = 'typing from';

export const handOff: Scenario = {
  about: 'Enter in a watcher, with both windows a 200 ms round trip from the engine',
  async run(stage): Promise<Row[]> {
    const { window, links } = await stage.pair();
    let watcher = window('relay');
    await sight(watcher, AT_REST);
    let holder = window('relay');
    await Promise.all([sight(holder, AT_REST), sight(watcher, WATCHING)]);
    links.window.delay(ROUND_TRIP_MS);

    const samples = new Samples();
    for (let run = 0; run < RUNS; run++) {
      await sleep(ROUND_TRIP_MS);
      const began = performance.now();
      watcher.type('\r');
      const [taken, given] = await Promise.all([sight(watcher, AT_REST), sight(holder, WATCHING)]);
      samples.add('until it has the composer', 'ms', taken - began);
      samples.add('until the other window is watching', 'ms', given - began);
      [watcher, holder] = [holder, watcher];
    }
    // The limit is halfway between one round trip and two.
    return samples.figures().map((figure) => under(1.5 * ROUND_TRIP_MS, figure));
  },
};
