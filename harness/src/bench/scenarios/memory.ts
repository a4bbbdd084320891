// Memory is bounded in every process, whatever the conversation's length.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startModel } from '../../model.ts';
import { describeLength, LAST_WORDS, LENGTHS } from '../histories.ts';
import { Prose } from '../prose.ts';
import { Samples, type Scenario, under } from '../scenario.ts';
import { AT_REST, sight } from '../sight.ts';
import type { Stage } from '../stage.ts';
import { memoryMiB } from '../usage.ts';

const RUNS = 3;
const LIMIT_MIB = 130;
const ENDING = 'The notes are mended.';

export const memory: Scenario = {
  about: 'resident memory, around a turn that reads, writes and streams 2,000 tokens',
  async run(stage) {
    const samples = new Samples();
    for (let run = 0; run < RUNS; run++) {
      for (const messages of LENGTHS) {
        await measure(stage, messages, samples);
        await stage.clear();
      }
    }
    const processOf = ({ name }: { readonly name: string }): string => name.slice(0, name.indexOf(','));
    return samples
      .figures()
      .toSorted((a, b) => processOf(a).localeCompare(processOf(b)))
      .map((figure) => (figure.name.endsWith('peak') ? under(LIMIT_MIB, figure) : figure));
  },
};

async function measure(stage: Stage, messages: number, samples: Samples): Promise<void> {
  const prose = new Prose(2);
  const model = stage.own(await startModel());
  model.script('mend the notes', [
    { text: 'Let me look.', calls: [{ tool: 'read', args: { path: 'notes.md' } }] },
    { calls: [{ tool: 'write', args: { path: 'notes.md', content: prose.markdown(4_000, 'New.') } }] },
    { text: prose.markdown(12_000, ENDING), chunkSize: 6, delay: 1 },
  ]);
  const { far, window, enginePid, servePid } = await stage.pair({ model, messages });
  writeFileSync(join(far.workspace, 'notes.md'), prose.markdown(4_000, 'Old.'));
  const local = window('local');
  await sight(local, LAST_WORDS);
  const relayed = window('relay');
  await sight(relayed, LAST_WORDS);

  const pids = { engine: enginePid, 'local window': local.pid, 'relay window': relayed.pid, serve: servePid };
  function sample(when: string, kind: 'resident' | 'peak'): void {
    for (const [name, pid] of Object.entries(pids)) {
      samples.add(`${name}, ${describeLength(messages)}, ${when}`, 'MiB', memoryMiB(pid)[kind]);
    }
  }
  sample('opened', 'resident');
  await relayed.send('mend the notes');
  await sight(relayed, (visible) => visible.includes(ENDING) && visible.includes(AT_REST));
  sample('after the turn', 'resident');
  sample('peak', 'peak');
}
