// Compares opening a conversation over ssh with a bare ssh login.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { deleteReplicas, LAST_WORDS, SHORT } from '../histories.ts';
import { type Row, Samples, type Scenario } from '../scenario.ts';
import { quit, waitForScreen } from '../screen/wait.ts';

const RUNS = 3;
const ROUND_TRIPS_MS = [0, 200];
const SHARED_CACHE = 'At first contact the remote side may have a warm compile cache, which a new host would not.';

export const ssh: Scenario = {
  about: 'launch with --host to the last message shown, beside a bare login',
  async run(testbed): Promise<Row[]> {
    const remote = await testbed.machine({ messages: SHORT });
    const local = await testbed.machine();
    const proxy = await testbed.allowSsh(remote, local);
    const samples = new Samples();

    async function timeOpening(name: string): Promise<void> {
      const began = performance.now();
      const window = local.window(['chat', '--host', `devbox:${remote.workspace}`]);
      samples.add(name, 'ms', (await waitForScreen(window, LAST_WORDS)) - began);
      await quit(window);
    }

    await timeOpening('first contact, with the copy');
    for (const roundTrip of ROUND_TRIPS_MS) {
      proxy.delay(roundTrip);
      for (let run = 0; run < RUNS; run++) {
        const began = performance.now();
        await promisify(execFile)('ssh', ['devbox', 'true'], { env: local.env });
        samples.add(`${roundTrip} ms round trip, \`ssh devbox true\``, 'ms', performance.now() - began);
        deleteReplicas(local);
        await timeOpening(`${roundTrip} ms round trip, no replica`);
        await timeOpening(`${roundTrip} ms round trip, replica`);
      }
    }
    return [...samples.figures(), SHARED_CACHE];
  },
};
