// Loads the libraries of release 0.1.1 from this repository's history, to measure them beside today's.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder, fill, ROOT } from './cache.ts';

const COMMIT = '1ddc57d';

/** Returns the exports of these modules together, or undefined if the clone lacks the commit. */
export async function importEarlier(modules: readonly string[]): Promise<unknown> {
  try {
    execFileSync('git', ['cat-file', '-e', COMMIT], { cwd: ROOT, stdio: 'ignore' });
  } catch {
    return undefined;
  }
  const folder = await fill(cacheFolder('release', [COMMIT, ...modules]), (draft) => {
    execFileSync('git', ['archive', '--output', join(draft, 'libs.tar'), COMMIT, 'libs'], { cwd: ROOT });
    execFileSync('tar', ['-xf', 'libs.tar'], { cwd: draft });
    // Other packages are found in the repository's own `node_modules`, further up.
    const links = join(draft, 'node_modules', '@belay');
    mkdirSync(links, { recursive: true });
    for (const name of readdirSync(join(draft, 'libs'))) symlinkSync(`../../libs/${name}`, join(links, name));
    writeFileSync(join(draft, 'index.mjs'), modules.map((name) => `export * from '${name}';\n`).join(''));
  });
  return import(join(folder, 'index.mjs'));
}
