// Copies the bundle under test and sets its build time to now, for tests of upgrades.
import { cpSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BUNDLE, type Machine } from '../machine.ts';

export function newerBuild({ root }: Machine): string {
  const folder = join(root, 'newer');
  cpSync(dirname(BUNDLE), folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  const time = Date.now();
  for (const file of globSync(['belay.js', 'chunks/*.cjs'], { cwd: folder })) {
    const path = join(folder, file);
    writeFileSync(path, readFileSync(path, 'utf8').replace(/(version:"[^"]+",time:)[\de]{4,}/, `$1${time}`));
  }
  return join(folder, 'belay.js');
}
