// Fills dist/: the `belay` command, split so that each command loads only what it needs, the page and the Worker.
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { build, type Metafile, type Plugin } from 'esbuild';
import { buildPage } from '../apps/web/build.ts';
import { buildWorker } from './build-worker.ts';
import { notices } from './notices.ts';

const root = join(import.meta.dirname, '..');
const outdir = process.argv[2] ?? join(root, 'dist');
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/**
 * Importing one of Node's modules reads every export, and so loads all that it had put off: `node:http` brings the
 * whole of undici. Requiring it does not.
 */
const requireBuiltins: Plugin = {
  name: 'require-builtins',
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'builtin', sideEffects: false } : undefined,
    );
    build.onLoad({ filter: /^/, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

/** pi-tui builds a pattern of every emoji as it loads, which holds up each window's first frame by about 10 ms. */
const deferEmojiPattern: Plugin = {
  name: 'defer-emoji-pattern',
  setup(build) {
    const eager = String.raw`const rgiEmojiRegex = /^\p{RGI_Emoji}$/v;`;
    const lazy = String.raw`let emoji;
      const rgiEmojiRegex = { test: (text) => (emoji ??= new RegExp('^\\p{RGI_Emoji}$', 'v')).test(text) };`;
    build.onLoad({ filter: /pi-tui[\\/]dist[\\/]utils\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!source.includes(eager)) throw new Error('pi-tui has changed its emoji pattern: update or drop this plugin.');
      return { contents: source.replace(eager, () => lazy) };
    });
  },
};

/**
 * On its first run Deno parses every chunk that an `import()` names outright, and keeps the memory that this takes. So
 * the names are hidden, but for a window's: loading a chunk that it did not foresee, Deno erases the terminal's line.
 */
function hideLazyChunks({ outputs }: Metafile): void {
  const entry = (source: string): string =>
    Object.keys(outputs).find((file) => outputs[file]?.entryPoint === source) ?? '';
  const foreseen = new Set([entry('apps/cli/src/commands/chat.ts'), entry('apps/cli/src/context.ts')]);
  for (const file of foreseen) for (const { path } of outputs[file]?.imports ?? []) foreseen.add(path);
  const names = [...foreseen, entry('apps/cli/src/main.ts')].map((file) => basename(file));
  const hide = (call: string, name: string): string =>
    names.includes(basename(name)) ? call : `import(String("${name}"))`;
  for (const file of Object.keys(outputs).filter((name) => name.endsWith('.js'))) {
    const path = resolve(root, file);
    writeFileSync(path, readFileSync(path, 'utf8').replace(/\bimport\("(\.\/[\w./-]+\.js)"\)/g, hide));
  }
}

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { belay: 'apps/cli/src/belay.ts', 'opencode-plugin': 'libs/mcp/src/opencode-plugin.ts' },
  outdir,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  format: 'esm',
  platform: 'node',
  target: 'node22',
  // Its `main` hides its requires from a bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  external: [...Object.keys(manifest.dependencies), 'bufferutil', 'utf-8-validate', 'cpu-features', '*.node'],
  define: { BELAY_BUILD: JSON.stringify({ version: manifest.version, time: Date.now() }) },
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: { js: "import{createRequire as belayRequire}from'node:module';const require=belayRequire(import.meta.url);" },
  plugins: [requireBuiltins, deferEmojiPattern],
  legalComments: 'external',
  logLevel: 'warning',
});
hideLazyChunks(metafile);
const sources = [
  Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs).map((path) => resolve(root, path))),
  await buildPage(join(outdir, 'web'), manifest.version),
  await buildWorker(join(outdir, 'relay')),
];
writeFileSync(join(outdir, 'NOTICES.txt'), notices(sources.flat()));
chmodSync(join(outdir, 'belay.js'), 0o755);
