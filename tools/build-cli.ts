// Bundles the `belay` command: a launcher, and chunks that are split so that each command loads only what it needs.
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type BuildOptions, build, transform } from 'esbuild';
import { deferModules, deferPiTui } from './deferring.ts';

const ROOT = join(import.meta.dirname, '..');
const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

const COMMON = {
  absWorkingDir: ROOT,
  bundle: true,
  minify: true,
  metafile: true,
  format: 'esm',
  platform: 'node',
  target: 'node22',
  // Its `main` hides its requires from a bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  external: [...Object.keys(manifest.dependencies), 'cpu-features', '*.node'],
  define: {
    BELAY_BUILD: JSON.stringify({ version: manifest.version, time: Date.now() }),
    // Or ws searches the disk for its native add-ons.
    'process.env.WS_NO_BUFFER_UTIL': 'true',
    'process.env.WS_NO_UTF_8_VALIDATE': 'true',
  },
  legalComments: 'external',
  logLevel: 'warning',
} satisfies BuildOptions;

/** Resolves with the source files that went into it. */
export async function buildCli(folder: string): Promise<string[]> {
  const launcher = await build({ ...COMMON, entryPoints: ['apps/cli/src/launch/belay.ts'], outdir: folder });
  const others = await build({
    ...COMMON,
    entryPoints: {
      'run-on-deno': 'apps/cli/src/launch/run-on-deno.ts',
      'opencode-plugin': 'libs/mcp/src/opencode-plugin.ts',
    },
    outdir: folder,
    // Bundled CommonJS packages call `require` for Node's own modules.
    banner: {
      js: "import{createRequire as belayRequire}from'node:module';const require=belayRequire(import.meta.url);",
    },
  });
  chmodSync(join(folder, 'belay.js'), 0o755);

  const chunks = await build({
    ...COMMON,
    entryPoints: ['apps/cli/src/main.ts'],
    outdir: join(folder, 'chunks'),
    outExtension: { '.js': '.cjs' },
    splitting: true,
    write: false,
    plugins: [deferModules, deferPiTui],
  });
  mkdirSync(join(folder, 'chunks'));
  await Promise.all(
    chunks.outputFiles.map(async ({ path, text }) => {
      if (text) writeFileSync(path, path.endsWith('.cjs') ? await asCommonJs(text) : text);
    }),
  );

  const outputs = [launcher, others, chunks].flatMap(({ metafile }) => Object.values(metafile.outputs));
  return outputs.flatMap(({ inputs }) => Object.keys(inputs).map((path) => resolve(ROOT, path)));
}

/** esbuild splits only ES modules, and V8 hands out the bytecode that has run only for scripts. */
async function asCommonJs(chunk: string): Promise<string> {
  const { code } = await transform(chunk, {
    format: 'cjs',
    platform: 'node',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'belayUrl' },
    banner: chunk.includes('import.meta.url')
      ? "const belayUrl = require('node:url').pathToFileURL(__filename).href;"
      : '',
  });
  // The copy would put a second getter, and a slow one, in front of every call from one chunk to another.
  const direct = code.replace(
    /^module\.exports = __toCommonJS\((\w+)\);$/m,
    "module.exports = Object.defineProperty($1, '__esModule', { value: true });",
  );
  return (await transform(`'use strict';${direct}`, { format: 'cjs', platform: 'node', minify: true })).code;
}
