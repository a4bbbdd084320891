// Bundles the relay's Worker with its wrangler config, so that an installed belay can deploy it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { parse } from 'jsonc-parser';

const APP = join(import.meta.dirname, '..', 'apps', 'relay');

/** Resolves with the paths of the source files that were bundled. */
export async function buildWorker(folder: string): Promise<string[]> {
  const { main, assets, ...config } = parse(readFileSync(join(APP, 'wrangler.jsonc'), 'utf8'));
  const { metafile } = await build({
    absWorkingDir: APP,
    entryPoints: [main],
    outfile: resolve(folder, 'worker.js'),
    bundle: true,
    minify: true,
    metafile: true,
    format: 'esm',
    conditions: ['workerd', 'worker', 'browser'],
    external: ['cloudflare:*'],
    logLevel: 'warning',
  });
  const builtConfig = { ...config, main: 'worker.js', no_bundle: true, assets: { ...assets, directory: '../web' } };
  writeFileSync(join(folder, 'wrangler.json'), `${JSON.stringify(builtConfig, null, 2)}\n`);
  return Object.keys(metafile.inputs).map((path) => resolve(APP, path));
}
