// Compares opening a conversation over ssh with a bare ssh login.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { forgetReplicas, LAST_WORDS, SHORT } from '../histories.ts';
import { type Row, Samples, type Scenario } from '../scenario.ts';
import { quit, sight } from '../sight.ts';

const RUNS = 3;
const ROUND_TRIPS_MS = [0, 200];
const SHARED_CACHE = 'At first contact the far side may have a bytecode cache, which a new host would not.';

export const ssh: Scenario = {
  about: 'launch with --host to the last message shown, beside a bare login',
  async run(stage): Promise<Row[]> {
    const far = await stage.machine({ messages: SHORT });
    const near = await stage.machine();
    const link = await stage.allowLogin(far, near);
    const samples = new Samples();

    async function timeOpening(name: string): Promise<void> {
      const began = performance.now();
      const window = near.window(['chat', '--host', `devbox:${far.workspace}`]);
      samples.add(name, 'ms', (await sight(window, LAST_WORDS)) - began);
      await quit(window);
    }

    await timeOpening('first contact, with the copy');
    for (const roundTrip of ROUND_TRIPS_MS) {
      link.delay(roundTrip);
      for (let run = 0; run < RUNS; run++) {
        const began = performance.now();
        await promisify(execFile)('ssh', ['devbox', 'true'], { env: near.env });
        samples.add(`${roundTrip} ms round trip, \`ssh devbox true\``, 'ms', performance.now() - began);
        forgetReplicas(near);
        await timeOpening(`${roundTrip} ms round trip, no replica`);
        await timeOpening(`${roundTrip} ms round trip, replica`);
      }
    }
    return [...samples.figures(), SHARED_CACHE];
  },
};
