// Measures how long the browse page takes to show the first page of a very large folder.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startBrowser } from '../../browser.ts';
import { startSshd } from '../../ssh/sshd.ts';
import { browseAddress, giveViewer } from '../../viewer.ts';
import { type Row, Samples, type Scenario, under } from '../scenario.ts';
import { AT_REST, sight } from '../sight.ts';

const ENTRIES = 100_000;
const RUNS = 3;
const LIMIT_MS = 1_000;

export const folder: Scenario = {
  about: 'a folder of 100,000 entries, from the click to its first page painted in Chromium',
  async run(stage): Promise<Row[]> {
    const { far, near, window } = await stage.pair();
    mkdirSync(join(far.workspace, 'frames'));
    for (let number = 0; number < ENTRIES; number++)
      writeFileSync(join(far.workspace, `frames/frame-${number}.png`), '');
    stage.own(await startSshd(far)).admit(near);
    giveViewer(near);
    const windows = {
      ssh: () => near.window(['chat', '--new', '--host', `devbox:${far.workspace}`]),
      relay: () => window('relay'),
    };
    const page = await stage.own(await startBrowser()).newPage();
    const samples = new Samples();
    for (const [route, open] of Object.entries(windows)) {
      const screen = open();
      await sight(screen, AT_REST);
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
    return samples.figures().map((figure) => under(LIMIT_MS, figure));
  },
};
