// Copies the manual's pages into one flat folder, where a page's file name is its topic in `belay help`.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const LINK_TO_OTHER_FOLDER = /(?<=\]\()\.\.\/(?:guide|internals)\//g;

export function buildManual(docs: string, outdir: string): void {
  mkdirSync(outdir, { recursive: true });
  for (const page of readdirSync(docs, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.md'))) {
    const text = readFileSync(join(docs, page), 'utf8');
    writeFileSync(join(outdir, basename(page)), text.replace(LINK_TO_OTHER_FOLDER, ''));
  }
}
