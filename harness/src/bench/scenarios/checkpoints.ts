// Measures how long a turn waits for its checkpoint, and for the snapshots around each command, in a large repository.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Checkpoints } from '@belay/checkpoints';
import { turnIn } from '@belay/checkpoints/testing';
import { openGuard } from '@belay/guard';
import { presetText } from '@belay/guard/policy';
import { Home } from '@belay/home';
import { systemClock } from '@belay/wire';
import { makeRepository } from '../repository.ts';
import { type Row, Samples, type Scenario, withLimit } from '../scenario.ts';

const FILES = 20_000;
const RUNS = 10;
const LIMIT_MS = 300;
const UNCHANGED = 'unchanged';
const COMMANDS = ['around a later command that changes nothing', 'around one that changes a file'];

export const checkpoints: Scenario = {
  about: 'a checkpoint of a repository of 20,000 files under the careful preset, in this process',
  async run(testbed): Promise<Row[]> {
    const { workspace, belayHome, env } = await testbed.machine();
    await makeRepository(workspace, FILES);
    const home = new Home({ BELAY_HOME: belayHome }).prepare();
    writeFileSync(home.policy, presetText('careful') ?? '');
    const guard = openGuard(home);
    const policies = guard.policies.bind(guard);
    const subject = new Checkpoints({ home, userHome: env.HOME ?? '', clock: systemClock, policies });
    const samples = new Samples();
    for (let id = 0; id <= 2 * RUNS; id++) {
      if (id > RUNS) writeFileSync(join(workspace, 'src/0/0.ts'), `// ${id}\n`);
      const { turn, events } = turnIn({ workspace, home, id, settings: env });
      const began = performance.now();
      await subject.beforeChange(turn);
      samples.add(id === 0 ? 'the first' : id > RUNS ? 'one file changed' : UNCHANGED, 'ms', performance.now() - began);
      if (subject.list(turn.conversation)[0]?.gist !== turn.gist)
        throw new Error(`No checkpoint: ${JSON.stringify(events)}`);
      for (const name of id > 0 && id <= RUNS ? COMMANDS : []) {
        await subject.afterChange(turn);
        // This pause stands for a model's reply, and lets the timestamps of earlier changes age.
        await setTimeout(50);
        const started = performance.now();
        await subject.beforeChange(turn);
        if (name !== COMMANDS[0]) writeFileSync(join(workspace, 'src/0/1.ts'), `// ${id}\n`);
        await subject.afterChange(turn);
        samples.add(name, 'ms', performance.now() - started);
      }
      await subject.afterTurn(turn);
    }
    subject.close();
    guard.close();
    return samples.figures().map((figure) => (figure.name === UNCHANGED ? withLimit(LIMIT_MS, figure) : figure));
  },
};
