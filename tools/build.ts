// Fills dist/: the `belay` command, its manual, the page and the Worker.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildPage } from '../apps/web/build.ts';
import { buildCli } from './build-cli.ts';
import { buildManual } from './build-manual.ts';
import { buildWorker } from './build-worker.ts';
import { notices } from './notices.ts';

const root = join(import.meta.dirname, '..');
const outdir = resolve(process.argv[2] ?? join(root, 'dist'));
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

rmSync(outdir, { recursive: true, force: true });
const sources = [
  await buildCli(outdir),
  await buildPage(join(outdir, 'web'), version),
  await buildWorker(join(outdir, 'relay')),
];
buildManual(join(root, 'docs'), join(outdir, 'manual'));
writeFileSync(join(outdir, 'NOTICES.txt'), notices(sources.flat()));
