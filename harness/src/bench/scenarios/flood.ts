// Measures memory and key echo while a tool prints a gigabyte.
import { setTimeout as sleep } from 'node:timers/promises';
import { startModel } from '../../model.ts';
import { memoryMiB } from '../process-usage.ts';
import { type Figure, type Row, Samples, type Scenario, withLimit } from '../scenario.ts';
import { IDLE_PROMPT, waitForScreen } from '../screen/wait.ts';

const LIMIT_MIB = 150;
const ECHO_LIMIT_MS = 100;
const KEY_EVERY_MS = 100;
/** A question accepts an answer only after it has been shown for a second. */
const CARD_MS = 1_200;
const COMMAND = "yes 'a line of a build log, which goes on for about as long as those do' | head -c 1000000000";
const ENDING = 'That was a lot.';

export const flood: Scenario = {
  about: 'a command that prints 1 GB, with a person typing meanwhile',
  async run(testbed): Promise<Row[]> {
    const model = testbed.own(await startModel());
    model.script('flood', [{ calls: [{ tool: 'bash', args: { command: COMMAND } }] }, { text: ENDING }]);
    const machine = await testbed.machine({ model });
    const window = machine.window(['chat']);
    await waitForScreen(window, IDLE_PROMPT);
    await window.send('flood');
    await waitForScreen(window, 'deny');
    await sleep(CARD_MS);
    window.type('y');
    const began = await waitForScreen(window, (visible) => !visible.includes('deny'));

    const samples = new Samples();
    for (let count = 0; model.requests().length < 2; count++) {
      const typed = performance.now();
      window.type(`\x15key ${count}.`);
      samples.add('a key, to its echo', 'ms', (await waitForScreen(window, `key ${count}.`)) - typed);
      await sleep(KEY_EVERY_MS);
    }
    const took = (await waitForScreen(window, ENDING)) - began;
    const omittedBytes = Number(/(\d+) bytes are left out/.exec(JSON.stringify(model.requests()[1]?.messages))?.[1]);
    if (!(omittedBytes > 999e6)) throw new Error('The command did not print its gigabyte.');
    const peak = (name: string, pid: number): Figure =>
      withLimit(LIMIT_MIB, { name, unit: 'MiB', samples: [memoryMiB(pid).peak] });
    return [
      peak('engine, peak', Number(await machine.enginePid())),
      peak('window, peak', window.pid),
      ...samples.figures().map((figure) => withLimit(ECHO_LIMIT_MS, figure)),
      { name: 'the gigabyte', unit: 'ms', samples: [took] },
    ];
  },
};
