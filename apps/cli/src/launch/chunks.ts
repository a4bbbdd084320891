// Loads the bundle's chunks, which are CommonJS, as `require` would, but through the code cache.
import type { CodeCache } from './code-cache.ts';

type Load = (name: string) => unknown;

export function chunkLoader(folder: string, cache: CodeCache): Load {
  const { readFileSync } = process.getBuiltinModule('node:fs');
  const modules = new Map<string, { exports: unknown }>();

  return function load(name: string): unknown {
    if (!name.startsWith('./')) return outside(name, folder);
    const known = modules.get(name);
    if (known) return known.exports;
    const path = folder + name.slice(1);
    const script = cache.compile(path, `(function(module,require,__filename){${readFileSync(path, 'utf8')}\n})`);
    const module = { exports: {} };
    modules.set(name, module);
    script.runInThisContext()(module, load, path);
    return module.exports;
  };
}

function outside(name: string, folder: string): unknown {
  return process.getBuiltinModule(name) ?? process.getBuiltinModule('node:module').createRequire(`${folder}/`)(name);
}
