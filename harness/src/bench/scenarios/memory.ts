// Checks that the memory of every process is bounded, regardless of the conversation's length.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RUNTIMES, type Runtime } from '../../machine.ts';
import { startModel } from '../../model.ts';
import { describeLength, LAST_WORDS, LONGEST, SHORT } from '../histories.ts';
import { Prose } from '../prose.ts';
import { RUNTIME_NAMES } from '../results/host.ts';
import { type Figure, type Row, type Scenario, under } from '../scenario.ts';
import { AT_REST, sight } from '../sight.ts';
import type { Stage } from '../stage.ts';
import { memoryMiB } from '../usage.ts';

const LENGTHS = [SHORT, LONGEST];
const LIMIT_MIB = 130;
const ENDING = 'The notes are mended.';

export const memory: Scenario = {
  about: 'peak memory, by the end of a turn that reads, writes and streams 2,000 tokens',
  bothRuntimes: true,
  async run(stage): Promise<Row[]> {
    await stage.makeHistories(LENGTHS);
    const cases = RUNTIMES.flatMap((runtime) => LENGTHS.map((messages) => measure(stage, runtime, messages)));
    return (await Promise.all(cases)).flat().toSorted((a, b) => a.name.localeCompare(b.name));
  },
};

async function measure(stage: Stage, runtime: Runtime, messages: number): Promise<Figure[]> {
  const prose = new Prose(2);
  const model = stage.own(await startModel());
  model.script('mend the notes', [
    { text: 'Let me look.', calls: [{ tool: 'read', args: { path: 'notes.md' } }] },
    { calls: [{ tool: 'write', args: { path: 'notes.md', content: prose.markdown(4_000, 'New.') } }] },
    { text: prose.markdown(12_000, ENDING), chunkSize: 6, delay: 1 },
  ]);
  const { far, window, enginePid } = await stage.pair({ model, messages, runtime });
  writeFileSync(join(far.workspace, 'notes.md'), prose.markdown(4_000, 'Old.'));
  const local = window('local');
  await sight(local, LAST_WORDS);
  const relayed = window('relay');
  await sight(relayed, LAST_WORDS);

  await relayed.send('mend the notes');
  await sight(relayed, (visible) => visible.includes(ENDING) && visible.includes(AT_REST));
  return Object.entries({ engine: enginePid, 'local window': local.pid, 'relay window': relayed.pid }).map(
    ([who, pid]) => {
      const name = `${who}, ${RUNTIME_NAMES[runtime]}, ${describeLength(messages)}`;
      return under(LIMIT_MIB, { name, unit: 'MiB', samples: [memoryMiB(pid).peak] });
    },
  );
}
