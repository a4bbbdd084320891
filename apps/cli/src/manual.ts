// Where the manual is: the package's docs folder. A belay that was copied here over ssh has none.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

export const MANUAL: string | undefined = findManual();

function findManual(): string | undefined {
  try {
    const docs = join(dirname(createRequire(import.meta.url).resolve('belay/package.json')), 'docs');
    return existsSync(docs) ? docs : undefined;
  } catch {
    return undefined;
  }
}
