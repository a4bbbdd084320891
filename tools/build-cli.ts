// Bundles the `belay` command: a small launcher, and chunks that are split at each `import()`.
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { type BuildOptions, build, type Metafile, type Plugin, transform } from 'esbuild';

const ROOT = join(import.meta.dirname, '..');
const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const { resolve: resolveDependency } = createRequire(join(ROOT, 'libs/agent/package.json'));

function readCompressed(path: string): string {
  return JSON.stringify(gzipSync(readFileSync(path)).toString('base64'));
}

/** Lets esbuild drop an unused import of one of Node's modules, some of which take milliseconds to load. */
const dropUnusedBuiltins: Plugin = {
  name: 'drop-unused-builtins',
  setup: ({ onResolve }) => onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false })),
};

/** pi-ai's lists of models are a megabyte of JSON, and a tenth of that when compressed. */
const compressModelLists: Plugin = {
  name: 'compress-model-lists',
  setup: ({ onLoad }) =>
    onLoad({ filter: /pi-ai\/dist\/providers\/data\/[^/]+\.json$/ }, ({ path }) => ({
      contents: `import { gunzipSync } from 'node:zlib';
        export default JSON.parse(gunzipSync(Buffer.from(${readCompressed(path)}, 'base64')));`,
    })),
};

const SHARED_OPTIONS = {
  absWorkingDir: ROOT,
  bundle: true,
  minify: true,
  metafile: true,
  format: 'esm',
  platform: 'node',
  target: 'node22',
  alias: {
    // This package's main file is a UMD module, whose `require` calls esbuild cannot follow.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    // nx pins an older version, so npm installs a copy of this package for each library that uses it.
    yaml: resolveDependency('yaml'),
  },
  external: [...Object.keys(manifest.dependencies), 'cpu-features', '*.node'],
  define: {
    BELAY_BUILD: JSON.stringify({ version: manifest.version, time: Date.now() }),
    BELAY_PHOTON_WASM: readCompressed(resolveDependency('@cf-wasm/photon/photon.wasm')),
    // Without these, ws searches the disk for its optional native add-ons.
    'process.env.WS_NO_BUFFER_UTIL': 'true',
    'process.env.WS_NO_UTF_8_VALIDATE': 'true',
  },
  plugins: [dropUnusedBuiltins, compressModelLists],
  legalComments: 'external',
  logLevel: 'warning',
} satisfies BuildOptions;

/** Resolves with the paths of the source files that were bundled. */
export async function buildCli(folder: string): Promise<string[]> {
  const launcher = await build({ ...SHARED_OPTIONS, entryPoints: ['apps/cli/src/launch/belay.ts'], outdir: folder });
  chmodSync(join(folder, 'belay.js'), 0o755);

  const standalone = await build({
    ...SHARED_OPTIONS,
    entryPoints: {
      'run-on-deno': 'apps/cli/src/launch/run-on-deno.ts',
      'sandbox-bridge': 'libs/sandbox/src/linux/bridge.ts',
      'opencode-plugin': 'libs/mcp/src/opencode-plugin.ts',
    },
    outdir: folder,
    // Bundled CommonJS packages call `require` for Node's own modules.
    banner: {
      js: "import{createRequire as belayRequire}from'node:module';const require=belayRequire(import.meta.url);",
    },
  });

  const chunks = await build({
    ...SHARED_OPTIONS,
    entryPoints: ['apps/cli/src/main.ts'],
    outdir: join(folder, 'chunks'),
    outExtension: { '.js': '.cjs' },
    splitting: true,
    write: false,
  });
  mkdirSync(join(folder, 'chunks'));
  await Promise.all(
    chunks.outputFiles.map(async ({ path, text }) => {
      const footer = isCommonJsEntry(path, chunks.metafile) ? EXPORT_BY_NAME : '';
      if (text) writeFileSync(path, path.endsWith('.cjs') ? (await convertToCommonJs(text)) + footer : text);
    }),
  );

  const outputs = [launcher, standalone, chunks].flatMap(({ metafile }) => Object.values(metafile.outputs));
  return outputs.flatMap(({ inputs }) => Object.keys(inputs).map((path) => resolve(ROOT, path)));
}

/** esbuild gives the `import()` of a CommonJS package only a default export. Node also gives it the named ones. */
const EXPORT_BY_NAME = 'module.exports=module.exports.default;\n';

function isCommonJsEntry(path: string, { inputs, outputs }: Metafile): boolean {
  const entryPoint = outputs[relative(ROOT, path)]?.entryPoint;
  return entryPoint !== undefined && inputs[entryPoint]?.format === 'cjs';
}

/** esbuild can split only ES modules, but the launcher's code cache uses `vm.Script`, which cannot run them. */
async function convertToCommonJs(chunk: string): Promise<string> {
  const url = "const belayChunkUrl = require('node:url').pathToFileURL(__filename).href;";
  const { code } = await transform(chunk, {
    format: 'cjs',
    platform: 'node',
    minify: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'belayChunkUrl' },
    banner: `'use strict';${chunk.includes('import.meta.url') ? url : ''}`,
  });
  return code;
}
