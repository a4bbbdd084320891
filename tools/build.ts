// Bundles the `belay` command into dist/, split so that each command loads only what it needs.
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const outdir = process.argv[2] ?? join(root, 'dist');
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

rmSync(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: ['apps/cli/src/belay.ts'],
  outdir,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node22',
  external: [...Object.keys(manifest.dependencies), 'bufferutil', 'utf-8-validate'],
  define: { BELAY_BUILD: JSON.stringify({ version: manifest.version, time: Date.now() }) },
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: { js: "import{createRequire as belayRequire}from'node:module';const require=belayRequire(import.meta.url);" },
  legalComments: 'external',
  logLevel: 'warning',
});
chmodSync(join(outdir, 'belay.js'), 0o755);
