// A `require` for the bundle's CommonJS chunks, which compiles them through the code cache.
import type { CodeCache } from './code-cache.ts';

type Require = (name: string) => unknown;

export function createChunkLoader(folder: string, cache: CodeCache): Require {
  const { readFileSync } = process.getBuiltinModule('node:fs');
  const modules = new Map<string, { exports: unknown }>();

  return function load(name: string): unknown {
    if (!name.startsWith('./')) return requireExternal(name, folder);
    const loaded = modules.get(name);
    if (loaded) return loaded.exports;
    const path = folder + name.slice(1);
    const script = cache.compile(path, `(function(module,require,__filename){${readFileSync(path, 'utf8')}\n})`);
    const module = { exports: {} };
    modules.set(name, module);
    script.runInThisContext()(module, load, path);
    return module.exports;
  };
}

/** Loads one of Node's own modules, or a package that is installed beside the bundle. */
function requireExternal(name: string, folder: string): unknown {
  return process.getBuiltinModule(name) ?? process.getBuiltinModule('node:module').createRequire(`${folder}/`)(name);
}
