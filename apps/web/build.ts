// Bundles the page into a folder of static files, which a relay or any other web server can serve.
import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { PAGE_HEADERS } from '@belay/relay';
import { type BuildOptions, build } from 'esbuild';

const SHARED_OPTIONS: BuildOptions = {
  absWorkingDir: import.meta.dirname,
  bundle: true,
  minify: true,
  target: ['chrome137', 'firefox136', 'safari18.4'],
  logLevel: 'warning',
};

/** Resolves with the paths of the source files that were bundled. */
export async function buildPage(folder: string, version: string): Promise<string[]> {
  const outdir = resolve(folder);
  cpSync(join(import.meta.dirname, 'public'), outdir, { recursive: true });
  const { metafile } = await build({
    ...SHARED_OPTIONS,
    entryPoints: ['src/main.tsx'],
    outdir: join(outdir, 'assets'),
    entryNames: '[name]-[hash]',
    format: 'esm',
    splitting: true,
    metafile: true,
    define: { BELAY_VERSION: JSON.stringify(version) },
  });
  const [script, entry] = Object.entries(metafile.outputs).find(([, each]) => each.entryPoint === 'src/main.tsx') ?? [];
  if (!script || !entry?.cssBundle) throw new Error('esbuild did not report the page that it built.');
  const assetUrl = (path: string): string => `assets/${basename(path)}`;
  const staticImports = entry.imports.filter(({ kind }) => kind === 'import-statement');
  const tags = [
    `<link rel="stylesheet" href="${assetUrl(entry.cssBundle)}">`,
    ...staticImports.map(({ path }) => `<link rel="modulepreload" href="${assetUrl(path)}">`),
    `<script type="module" src="${assetUrl(script)}"></script>`,
  ];
  const index = join(outdir, 'index.html');
  writeFileSync(index, readFileSync(index, 'utf8').replace('<!-- assets -->', tags.join('')));
  await buildServiceWorker(outdir);
  // Cloudflare Pages and Netlify read this file, when the page is hosted there and not by its relay.
  const headers = Object.entries(PAGE_HEADERS).map(([name, value]) => `  ${name}: ${value}\n`);
  writeFileSync(join(outdir, '_headers'), `/*\n${headers.join('')}`);
  return Object.keys(metafile.inputs).map((path) => resolve(import.meta.dirname, path));
}

/** The worker holds the list of files and a hash of them all, so any change to the page makes browsers update it. */
async function buildServiceWorker(outdir: string): Promise<void> {
  const paths = readdirSync(outdir, { recursive: true, encoding: 'utf8' }).filter((path) => path.includes('.'));
  const hash = createHash('sha256').update(JSON.stringify(PAGE_HEADERS));
  for (const path of paths.sort()) hash.update(readFileSync(join(outdir, path)));
  const files = paths.map((path) => (path === 'index.html' ? './' : path.replaceAll(sep, '/')));
  await build({
    ...SHARED_OPTIONS,
    entryPoints: ['worker/service-worker.ts'],
    outdir,
    define: { EDITION: JSON.stringify({ name: hash.digest('hex').slice(0, 16), files }) },
  });
}
