// What any command costs before it does its work, beside what the runtime costs by itself.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunOptions } from '../../machine.ts';
import { Samples, type Scenario } from '../scenario.ts';

const RUNS = 7;

export const start: Scenario = {
  about: 'launch to exit',
  async run(stage) {
    const machine = await stage.machine({ messages: 200 });
    const empty = join(machine.root, 'empty.mjs');
    writeFileSync(empty, '');
    const commands: [name: string, args: string[], options?: RunOptions][] = [
      ['an empty script', [], { bundle: empty }],
      ['belay version', ['version']],
      ['belay ls', ['ls']],
      ['belay status', ['status']],
    ];
    const samples = new Samples();
    // Run 0 starts the engine and fills the compile cache.
    for (let run = 0; run <= RUNS; run++) {
      for (const [name, args, options] of commands) {
        const began = performance.now();
        const { status, stderr } = await machine.run(args, options);
        if (status !== 0) throw new Error(`${name} failed: ${stderr}`);
        if (run > 0) samples.add(name, 'ms', performance.now() - began);
      }
    }
    return samples.figures();
  },
};
