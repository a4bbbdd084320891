// Checks that taking the keyboard from another window costs one round trip.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Row, Samples, type Scenario, withLimit } from '../scenario.ts';
import { IDLE_PROMPT, waitForScreen } from '../screen/wait.ts';

const RUNS = 9;
const ROUND_TRIP_MS = 200;
const WATCHING = 'typing from';

export const handOff: Scenario = {
  about: 'Enter in a watcher, with both windows a 200 ms round trip from the engine',
  async run(testbed): Promise<Row[]> {
    const { window, proxies } = await testbed.pair();
    let watcher = window('relay');
    await waitForScreen(watcher, IDLE_PROMPT);
    let holder = window('relay');
    await Promise.all([waitForScreen(holder, IDLE_PROMPT), waitForScreen(watcher, WATCHING)]);
    proxies.window.delay(ROUND_TRIP_MS);

    const samples = new Samples();
    for (let run = 0; run < RUNS; run++) {
      await sleep(ROUND_TRIP_MS);
      const began = performance.now();
      watcher.type('\r');
      const [taken, given] = await Promise.all([waitForScreen(watcher, IDLE_PROMPT), waitForScreen(holder, WATCHING)]);
      samples.add('until it has the composer', 'ms', taken - began);
      samples.add('until the other window is watching', 'ms', given - began);
      [watcher, holder] = [holder, watcher];
    }
    // The limit is halfway between one round trip and two.
    return samples.figures().map((figure) => withLimit(1.5 * ROUND_TRIP_MS, figure));
  },
};
