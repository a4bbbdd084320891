// The bundle under test, as if it had been built just now.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BUNDLE, type Machine } from '../machine.ts';

export function newerBuild({ root }: Machine): string {
  const folder = join(root, 'newer');
  cpSync(dirname(BUNDLE), folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  for (const chunk of readdirSync(join(folder, 'chunks'))) {
    const path = join(folder, 'chunks', chunk);
    writeFileSync(path, readFileSync(path, 'utf8').replace(/(version:"[^"]+",time:)[\de]{4,}/, `$1${Date.now()}`));
  }
  return join(folder, 'belay.js');
}
