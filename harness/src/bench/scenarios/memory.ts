// Checks that the memory of every process is bounded, regardless of the conversation's length.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RUNTIMES, type Runtime } from '../../machine.ts';
import { startModel } from '../../model.ts';
import { describeLength, LAST_WORDS, LONGEST, SHORT } from '../histories.ts';
import { memoryMiB } from '../process-usage.ts';
import { Prose } from '../prose.ts';
import { RUNTIME_NAMES } from '../results/host.ts';
import { type Figure, type Row, type Scenario, withLimit } from '../scenario.ts';
import { IDLE_PROMPT, waitForScreen } from '../screen/wait.ts';
import type { Testbed } from '../testbed.ts';

const LENGTHS = [SHORT, LONGEST];
const LIMIT_MIB = 130;
const ENDING = 'The notes are fixed.';

export const memory: Scenario = {
  about: 'peak memory, by the end of a turn that reads, writes and streams 2,000 tokens',
  bothRuntimes: true,
  async run(testbed): Promise<Row[]> {
    await testbed.makeHistories(LENGTHS);
    const cases = RUNTIMES.flatMap((runtime) => LENGTHS.map((messages) => measure(testbed, runtime, messages)));
    return (await Promise.all(cases)).flat().toSorted((a, b) => a.name.localeCompare(b.name));
  },
};

async function measure(testbed: Testbed, runtime: Runtime, messages: number): Promise<Figure[]> {
  const prose = new Prose(2);
  const model = testbed.own(await startModel());
  model.script('fix the notes', [
    { text: 'Let me look.', calls: [{ tool: 'read', args: { path: 'notes.md' } }] },
    { calls: [{ tool: 'write', args: { path: 'notes.md', content: prose.markdown(4_000, 'New.') } }] },
    { text: prose.markdown(12_000, ENDING), chunkSize: 6, delay: 1 },
  ]);
  const { remote, window, enginePid } = await testbed.pair({ model, messages, runtime });
  writeFileSync(join(remote.workspace, 'notes.md'), prose.markdown(4_000, 'Old.'));
  const local = window('local');
  await waitForScreen(local, LAST_WORDS);
  const relayed = window('relay');
  await waitForScreen(relayed, LAST_WORDS);

  await relayed.send('fix the notes');
  await waitForScreen(relayed, (visible) => visible.includes(ENDING) && visible.includes(IDLE_PROMPT));
  return Object.entries({ engine: enginePid, 'local window': local.pid, 'relay window': relayed.pid }).map(
    ([role, pid]) => {
      const name = `${role}, ${RUNTIME_NAMES[runtime]}, ${describeLength(messages)}`;
      return withLimit(LIMIT_MIB, { name, unit: 'MiB', samples: [memoryMiB(pid).peak] });
    },
  );
}
