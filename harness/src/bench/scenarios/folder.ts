// Measures how long the browse page takes to show the first page of a very large folder.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startBrowser } from '../../browser.ts';
import { startSshd } from '../../ssh/sshd.ts';
import { browseAddress, giveViewer } from '../../viewer.ts';
import { type Row, Samples, type Scenario, withLimit } from '../scenario.ts';
import { IDLE_PROMPT, waitForScreen } from '../screen/wait.ts';

const ENTRIES = 100_000;
const RUNS = 3;
const LIMIT_MS = 1_000;

export const folder: Scenario = {
  about: 'a folder of 100,000 entries, from the click to its first page painted in Chromium',
  async run(testbed): Promise<Row[]> {
    const { remote, local, window } = await testbed.pair();
    mkdirSync(join(remote.workspace, 'frames'));
    for (let number = 0; number < ENTRIES; number++)
      writeFileSync(join(remote.workspace, `frames/frame-${number}.png`), '');
    testbed.own(await startSshd(remote)).admit(local);
    giveViewer(local);
    const windows = {
      ssh: () => local.window(['chat', '--new', '--host', `devbox:${remote.workspace}`]),
      relay: () => window('relay'),
    };
    const page = await testbed.own(await startBrowser()).newPage();
    const samples = new Samples();
    for (const [route, open] of Object.entries(windows)) {
      const screen = open();
      await waitForScreen(screen, IDLE_PROMPT);
      const address = await browseAddress(screen);
      for (let run = 0; run < RUNS; run++) {
        await page.goto(address);
        await page.getByRole('link', { name: 'frames' }).click();
        await page.getByText('1–2,000 of 100,000').waitFor();
        const painted = await page.waitForFunction(
          () => performance.getEntriesByName('first-contentful-paint')[0]?.startTime,
        );
        samples.add(route, 'ms', Number(await painted.jsonValue()));
      }
    }
    return samples.figures().map((figure) => withLimit(LIMIT_MS, figure));
  },
};
