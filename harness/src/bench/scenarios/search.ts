// Measures `@` completion in a very large repository, and /search and /fork in a very long conversation.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Screen } from '../../screen.ts';
import { LONGEST } from '../histories.ts';
import { memoryMiB } from '../process-usage.ts';
import { type Row, Samples, type Scenario, withLimit } from '../scenario.ts';
import { IDLE_PROMPT, waitForScreen } from '../screen/wait.ts';

const [PACKAGES, FOLDERS, FILES] = [100, 20, 50];
const RUNS = 5;
const CLEAR = '\x15';
/** A pause between two `@` paths, as when typing a sentence. After it the engine lists the workspace again. */
const PAUSE_MS = 2_000;
const LIMITS: Readonly<Record<string, number>> = { ms: 1_000, MiB: 150 };

export const search: Scenario = {
  about: '@ among 100,000 files, and /search and /fork in a conversation of 50,000 messages',
  async run(testbed): Promise<Row[]> {
    const machine = await testbed.machine({ messages: LONGEST });
    createFiles(machine.workspace);
    const window = machine.window(['chat']);
    await waitForScreen(window, (visible) => visible.includes(IDLE_PROMPT) && /\d ms/.test(visible));
    const samples = new Samples();
    const time = async (name: string, keys: string, wanted: string): Promise<void> => {
      const began = performance.now();
      window.type(keys);
      samples.add(name, 'ms', (await waitForScreen(window, wanted)) - began);
    };

    for (let run = 0; run < testbed.runs(RUNS); run++) {
      await time(run === 0 ? '@, the first time' : '@, after a pause', '@', '▸ packages/');
      await typeAndWait(window, `p4${run}a13w2`, '@');
      await waitForScreen(window, `part-4${run}/src/area-13/widget-2.ts`);
      await time('@, one more letter', '7', `▸ packages/part-4${run}/src/area-13/widget-27.ts`);
      await clear(window);
      await sleep(PAUSE_MS);
    }
    for (let run = 0; run < testbed.runs(RUNS); run++) {
      await typeAndWait(window, '/search make of it');
      await time('/search, with recent matches', '\r', 'shows one whole');
      await typeAndWait(window, `/search xylophone${run}`);
      await time('/search, through all of it', '\r', 'Nothing in this conversation');
    }
    await typeAndWait(window, '/fork');
    await time('/fork', '\r', 'This is a fork');
    samples.add('The engine at its peak', 'MiB', memoryMiB(Number(await machine.enginePid())).peak);
    return samples.figures().map((figure) => withLimit(LIMITS[figure.unit] ?? 0, figure));
  },
};

function createFiles(workspace: string): void {
  for (let folder = 0; folder < PACKAGES * FOLDERS; folder++) {
    const path = join(workspace, 'packages', `part-${Math.floor(folder / FOLDERS)}`, 'src', `area-${folder % FOLDERS}`);
    mkdirSync(path, { recursive: true });
    for (let file = 0; file < FILES; file++) writeFileSync(join(path, `widget-${file}.ts`), '');
  }
}

async function typeAndWait(window: Screen, text: string, after = ''): Promise<void> {
  window.type(text);
  await waitForScreen(window, `› ${after}${text}`);
}

async function clear(window: Screen): Promise<void> {
  window.type(CLEAR);
  await waitForScreen(window, IDLE_PROMPT);
}
